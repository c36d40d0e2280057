"""Slack's Web API, with its errors in the terms of the channel contract."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeVar

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from ...runner.channel import NotSent, Refused

log = logging.getLogger(__name__)

Json = dict[str, Any]
T = TypeVar("T")

_RATE_LIMITED = {"ratelimited", "rate_limited"}
_LATER = {"service_unavailable", "team_added_to_org", "org_login_required", "external_channel_migrating"}
_UNKNOWN = {"fatal_error", "internal_error", "request_timeout", "update_failed"}


class Rejected(Refused):
    """A refusal that carries Slack's error code."""

    def __init__(self, method: str, answer: Json) -> None:
        self.code = str(answer["error"])
        fix = f" (add the scope {answer['needed']} and reinstall the app)" if "needed" in answer else ""
        super().__init__(f"Slack refused {method}: {self.code}{fix}")


class Api:
    def __init__(self, http: aiohttp.ClientSession, token: str, url: str) -> None:
        self.http = http
        # The SDK's default handler posts again after a dropped connection, which can post twice.
        self.client = AsyncWebClient(token=token, base_url=url, session=http, retry_handlers=[])

    async def call(self, method: str, *, tolerate: str = "", **given: Any) -> Json:
        """Arguments that are None are left out. The error named by `tolerate` counts as success."""
        args = {name: value for name, value in given.items() if value is not None}
        # Only some methods read JSON, among them all that take nested arguments.
        nested = any(isinstance(value, dict | list) for value in args.values())
        try:
            response = await self.client.api_call(
                method, json=args if nested else None, params=None if nested else args
            )
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise NotSent(f"Cannot reach Slack: {error}") from error
        except SlackApiError as error:
            data = getattr(error.response, "data", None)
            answer = data if isinstance(data, dict) else {}
            status, code = getattr(error.response, "status_code", 500), answer.get("error")
            if code == tolerate:
                return {}
            if status == 429 or code in _RATE_LIMITED:
                wait = float(error.response.headers.get("Retry-After", 1))
                raise NotSent(f"Slack is rate limiting {method}", wait) from None
            if status >= 500 or not code or code in _UNKNOWN:
                raise ConnectionError(f"Slack failed in {method}: {code or f'HTTP {status}'}") from None
            if code in _LATER:
                raise NotSent(f"Slack put off {method}: {code}") from None
            raise Rejected(method, answer) from None
        if not isinstance(response.data, dict):
            raise ConnectionError(f"Slack's answer to {method} is not JSON")
        return response.data

    async def pages(self, method: str, **args: Any) -> AsyncIterator[Json]:
        cursor = None
        while True:
            page = await self.call(method, cursor=cursor, limit=200, **args)
            yield page
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    async def messages(self, chat: str, thread: str, oldest: float, **args: Any) -> AsyncIterator[Json]:
        """A thread from its root onwards, or with no thread the chat's top level from the newest back."""
        method = "conversations.replies" if thread else "conversations.history"
        async for page in self.pages(method, channel=chat, ts=thread or None, oldest=f"{oldest:.6f}", **args):
            for message in page["messages"]:
                yield message


class PatientApi(Api):
    """Repeats each read until it works. Starting a long reading over could meet the rate limit for ever."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self.rate_limited = False

    async def call(self, method: str, *, tolerate: str = "", **given: Any) -> Json:
        async def attempt() -> Json:
            try:
                return await self._api.call(method, tolerate=tolerate, **given)
            except NotSent as error:
                self.rate_limited |= error.retry_after is not None
                raise

        return await persist(attempt)


async def persist(attempt: Callable[[], Awaitable[T]]) -> T:
    """Try until it works or is refused."""
    pause = 0.1
    while True:
        try:
            return await attempt()
        except Refused:
            raise
        except Exception as error:
            log.warning("Slack messages are held up: %r", error)
            await asyncio.sleep((isinstance(error, NotSent) and error.retry_after) or pause)
            pause = min(pause * 2, 30)
