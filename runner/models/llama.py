"""A client for llama.cpp's server, at the level of tokens."""

import hashlib
import json
import logging
import re
import secrets
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import aiohttp

from ..contracts.errors import SetupError
from ..contracts.model import ModelError, Usage

log = logging.getLogger(__name__)

KEPT_STATES = 4  # each is 100 MB or so
Role = Literal["system", "user", "assistant"]


@dataclass(frozen=True)
class Written:
    text: str
    cut_off: bool
    usage: Usage


class Llama:
    """`states` is the folder that the server saves its state in, if it has one. `build` tells apart all that
    a saved state depends on."""

    def __init__(self, http: aiohttp.ClientSession, states: Path | None, build: str) -> None:
        self._http, self._states, self._build = http, states, _digest(build)
        self._held: list[int] = []  # the last prompt

    async def connect(self) -> None:
        """Learns what the model's chat template puts around each message."""
        self.context: int = (await self._json("GET", "/props"))["default_generation_settings"]["n_ctx"]
        if pieces := await self._around("system", "user", "assistant", "user"):
            start, first, past, user, new = pieces
        elif pieces := await self._around("user", "assistant", "user"):  # instructions open the first message
            (start, past, user, new), first = pieces, "\n\n"
        else:
            raise SetupError("This model has no chat template that sayso can use. Choose an instruct model.")
        # A past answer opens with no room for thought. A new one may, unless the template closes that room.
        assistant = new if "</think>" in new else past
        self._start = await self._tokens(start, add_special=True, parse_special=True)
        self._first, self._user, self._assistant = [
            await self._tokens(piece, parse_special=True) for piece in (first, user, assistant)
        ]

    async def _around(self, *roles: Role) -> list[str] | None:
        marks = [f"@{number}@" for number in range(len(roles))]
        messages = [{"role": role, "content": mark} for role, mark in zip(roles, marks, strict=True)]
        try:
            prompt = (await self._json("POST", "/apply-template", messages=messages))["prompt"]
        except ModelError:
            return None
        return re.split(r"@\d@", prompt) if re.findall(r"@\d@", prompt) == marks else None

    async def opening(self, instructions: str, exchanges: Sequence[str]) -> list[int]:
        """The tokens up to a user's message. `exchanges` are the user's and the assistant's words in turn."""
        tokens = [*self._start, *await self.tokens(instructions), *self._first]
        return tokens + await self.turns(exchanges)

    async def turns(self, texts: Sequence[str]) -> list[int]:
        """Each text, the user's first, with what the template puts between it and the next."""
        tokens: list[int] = []
        for number, text in enumerate(texts):
            tokens += await self.tokens(text) + (self._user if number % 2 else self._assistant)
        return tokens

    async def tokens(self, text: str) -> list[int]:
        """Text stays text: nothing in it can end a turn."""
        return await self._tokens(text, parse_special=False)

    async def _tokens(self, text: str, **options: bool) -> list[int]:
        content = text.encode(errors="replace").decode()
        return list((await self._json("POST", "/tokenize", content=content, **options))["tokens"])

    async def prime(self, opening: list[int]) -> None:
        """Spares the model from reading `opening` again, even after a restart. It is kept on disk, so it must
        hold nobody's conversation."""
        if not self._states or self._held[: len(opening)] == opening:
            return
        saved = self._states / f"{self._build}-{_digest(opening)}.state"
        if saved.exists() and await self._slot("restore", saved) == len(opening):
            saved.touch()
            self._held = opening
            return
        if not self._held and (others := _by_age(self._states.glob(f"{self._build}-*"))):
            await self._slot("restore", others[-1])  # it will begin alike
        await self.write(opening, 0)
        fresh = self._states / f"{secrets.token_hex(8)}.state"
        try:
            if await self._slot("save", fresh) == len(opening):
                fresh.replace(saved)
        finally:
            fresh.unlink(missing_ok=True)
        for old in _by_age(self._states.iterdir())[:-KEPT_STATES]:
            old.unlink(missing_ok=True)

    async def _slot(self, action: Literal["save", "restore"], path: Path) -> int:
        """The tokens that were moved. A full disk or a damaged file only costs time."""
        try:
            done = await self._json("POST", f"/slots/0?action={action}", filename=path.name)
        except ModelError as error:
            log.warning("could not %s the local model's reading of its instructions: %s", action, error)
            return 0
        return int(done[f"n_{action}d"])

    async def write(
        self, prompt: list[int], most: int, on_text: Callable[[str], None] = lambda _: None, **options: object
    ) -> Written:
        self._held, text = prompt, ""
        body = {"prompt": prompt, "n_predict": most, "stream": True, **options}
        async with self._asking("POST", "/completion", body) as response:
            async for line in response.content:
                if not line.startswith(b"data: "):
                    continue
                event = json.loads(line.removeprefix(b"data: "))
                if "error" in event:
                    raise ModelError("lost", f"The local model failed: {event['error']['message']}")
                if piece := event["content"] if text else event["content"].lstrip(" "):
                    text += piece
                    on_text(piece)
                if event["stop"]:
                    usage = Usage(len(prompt), event["tokens_predicted"], event["timings"]["cache_n"])
                    return Written(text, event["stop_type"] == "limit", usage)
        raise ModelError("lost", "The local model's answer broke off.")

    async def _json(self, method: str, path: str, **body: object) -> Any:
        async with self._asking(method, path, body or None) as response:
            return await response.json()

    @asynccontextmanager
    async def _asking(self, method: str, path: str, body: object) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with self._http.request(method, path, json=body) as response:
                if not response.ok:
                    reason = (await response.json())["error"]["message"]
                    raise ModelError("refused", f"The local model refused the request: {reason}")
                yield response
        except aiohttp.ClientError as error:
            raise ModelError("busy", "The local model stopped. It may have run out of memory.") from error


def _digest(value: object) -> str:
    return hashlib.blake2s(repr(value).encode(), digest_size=12).hexdigest()


def _by_age(files: Iterable[Path]) -> list[Path]:
    return sorted(files, key=lambda file: file.stat().st_mtime)


@asynccontextmanager
async def connected(url: str, key: str, states: Path | None, build: str) -> AsyncIterator[Llama]:
    async with aiohttp.ClientSession(
        url,
        headers={"Authorization": f"Bearer {key}"},
        connector=aiohttp.TCPConnector(force_close=True),  # llama.cpp closes some without saying so
        timeout=aiohttp.ClientTimeout(),  # a CPU reads in silence; the task's time limit bounds it
        read_bufsize=2**22,  # the last event repeats the prompt
    ) as http:
        llama = Llama(http, states, build)
        await llama.connect()
        yield llama
