"""The model that needs no key: llama.cpp in a child process, asked like any compatible server."""

import asyncio
import json
import os
import secrets
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace

from ..contracts.errors import NotDownloaded, SetupError
from ..contracts.model import Model, ModelError, Reply, Request
from .coach import Coached
from .endpoint import Endpoint
from .providers import compatible


@asynccontextmanager
async def open_local(endpoint: Endpoint, env: Mapping[str, str]) -> AsyncIterator[Model]:
    async with AsyncExitStack() as running:
        model = LocalModel(endpoint, env, running)
        await model.start()
        yield model


class LocalModel:
    def __init__(self, endpoint: Endpoint, env: Mapping[str, str], running: AsyncExitStack) -> None:
        self.name = endpoint.name
        self._endpoint = replace(endpoint, key=secrets.token_hex())
        self._threads = _threads(env)
        self._env = {**os.environ, **{name: value for name, value in env.items() if name.startswith("HF_")}}
        self._running = running
        # The server takes one request at a time, and a wait there would look like a stall.
        self._turn = asyncio.Lock()
        self._model: Model | None = None

    async def ask(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        async with self._turn:
            try:
                alive = self._child.returncode is None
                model = self._model if self._model and alive else await self.start()
            except SetupError as error:
                raise ModelError("refused", str(error)) from error
            return await model.ask(request, on_text)

    async def start(self) -> Model:
        self._model = None
        await self._running.aclose()
        self._child = child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.local_server"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=self._env,
            start_new_session=True,  # Ctrl-C stops a task, not the model
        )
        self._running.push_async_callback(_end, child)
        assert child.stdin and child.stdout
        orders = {"source": self._endpoint.model, "key": self._endpoint.key, "threads": self._threads}
        child.stdin.write(f"{json.dumps(orders)}\n".encode())
        answer = json.loads(await child.stdout.readline() or "{}")
        if "url" not in answer:
            ended = "The local model's process ended as it started. It may have run out of memory."
            raise (NotDownloaded if answer.get("missing") else SetupError)(answer.get("error", ended))
        endpoint = replace(self._endpoint, url=answer["url"])
        # llama.cpp closes a connection after each stream without saying so.
        connecting = compatible(endpoint, {"extra_headers": {"Connection": "close"}})
        served = await self._running.enter_async_context(connecting)
        self._model = Coached(served) if answer["small"] else served
        return self._model


async def _end(child: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        child.kill()
    await child.communicate(b"")


def _threads(env: Mapping[str, str]) -> int:
    """Half the logical cores by default: llama.cpp crawls once its threads have to share."""
    given = env.get("SAYSO_LOCAL_THREADS", "").strip()
    if not given:
        return max(1, min(8, (os.cpu_count() or 1) // 2))
    if not (given.isdecimal() and 0 < int(given) <= 512):
        raise SetupError(f"SAYSO_LOCAL_THREADS must be a whole number from 1 to 512, not {given!r}.")
    return int(given)
