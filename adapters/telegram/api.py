"""The Bot API over aiohttp, with its errors in the runner's terms.

The SDK puts its token in logs, errors and file links, so it is never given the real one.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from http import HTTPStatus
from typing import Any
from urllib.request import getproxies

import aiohttp
from telegram import Bot
from telegram.error import BadRequest, Conflict, Forbidden, InvalidToken, NetworkError, RetryAfter
from telegram.request import BaseRequest, RequestData

from .. import NotSent, PlatformRefused

CONNECT_SECONDS = 10
ANSWER_SECONDS = 15
TRANSFER_SECONDS = 300


class Unreachable(NetworkError):
    """The request never reached Telegram."""


class BadToken(NotSent):
    """Ends `listen`. A post can wait for a better token."""


def is_token(text: str) -> bool:
    """Anything else could change the address that it becomes part of."""
    return re.fullmatch(r"\d+:[\w-]+", text, re.ASCII) is not None


class Transport(BaseRequest):
    def __init__(self, token: str, origin: str | None) -> None:
        origin = (origin or "https://api.telegram.org").rstrip("/")
        self._methods = f"{origin}/bot{token}"
        self._files = f"{origin}/file/bot{token}"
        self._secret = token.partition(":")[2]
        self.bot = Bot(
            "hidden",
            base_url=lambda _: "",
            base_file_url=lambda _: "",
            request=self,
            get_updates_request=self,
        )

    @property
    def read_timeout(self) -> float:
        return ANSWER_SECONDS

    @property
    def closed(self) -> bool:
        return self._session.closed

    async def initialize(self) -> None:
        # Looking for a proxy costs a thread hop on every request, so only look if there is one.
        self._session = aiohttp.ClientSession(trust_env=bool(getproxies()))

    async def shutdown(self) -> None:
        await self._session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        write_timeout: Any = None,
        connect_timeout: Any = None,
        pool_timeout: Any = None,
    ) -> tuple[int, bytes]:
        form = aiohttp.FormData(request_data.json_parameters if request_data else {}, quote_fields=False)
        files = request_data.multipart_data if request_data else {}
        for field, (name, content, media_type) in files.items():
            form.add_field(field, content, filename=name, content_type=media_type)
        seconds = read_timeout if isinstance(read_timeout, int | float) else ANSWER_SECONDS
        with self._network_errors():
            async with self._request(method, self._methods + url, seconds, form) as response:
                if response.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                    raise BadRequest("Too large")
                if response.status == HTTPStatus.NOT_FOUND:  # the SDK blames the token, but that earns a 401
                    raise Unreachable("there is no Bot API at that address. Check TELEGRAM_API_URL.")
                # A proxy's error page may quote the address.
                return response.status, (await response.read()).replace(self._secret.encode(), b"[token]")

    async def download(self, path: str, limit: int) -> bytes:
        content = bytearray()
        with self._network_errors():
            async with self._request("GET", self._files + path, TRANSFER_SECONDS) as response:
                if response.status == HTTPStatus.NOT_FOUND:
                    raise PlatformRefused("Telegram no longer has the file")
                if response.status != HTTPStatus.OK:
                    raise NotSent(f"Telegram answered {response.status} when asked for the file")
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > limit:
                        raise PlatformRefused(f"The file is larger than {limit:,} bytes")
        return bytes(content)

    def _request(self, method: str, url: str, seconds: float, form: aiohttp.FormData | None = None) -> Any:
        timeout = aiohttp.ClientTimeout(total=seconds, connect=CONNECT_SECONDS)
        return self._session.request(method, url, data=form, timeout=timeout, allow_redirects=False)

    @contextmanager
    def _network_errors(self) -> Iterator[None]:
        try:
            yield
        except (aiohttp.ClientError, TimeoutError) as error:
            unsent = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
            reason = f"{type(error).__name__} {error}".strip().replace(self._secret, "[token]")
            raise (Unreachable if unsent else NetworkError)(reason) from None


@contextmanager
def outcomes() -> Iterator[None]:
    """Turn the errors whose outcome is known into `NotSent` or `PlatformRefused`."""
    try:
        yield
    except RetryAfter as error:
        wait = error.retry_after
        seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
        raise NotSent("Telegram's rate limit was reached", seconds) from None
    except Unreachable as error:
        raise NotSent(f"Cannot reach Telegram: {error}") from None
    except Conflict as error:
        raise NotSent(f"Another program or a webhook is using this bot's token. {error}", 5) from None
    except InvalidToken:
        raise BadToken("Telegram rejected TELEGRAM_BOT_TOKEN. Copy it again from @BotFather.") from None
    except (BadRequest, Forbidden) as error:
        if "temporarily unavailable" in error.message:  # how any fault in fetching a file is reported
            raise NotSent("Telegram could not fetch the file") from None
        raise PlatformRefused(f"Telegram refused: {error}") from None
