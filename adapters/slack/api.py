"""Slack's Web API, with its errors in the terms of the channel contract."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeVar

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from ...runner.contracts.channel import NotSent, PlatformRefused

log = logging.getLogger(__name__)

Json = dict[str, Any]
T = TypeVar("T")

_RATE_LIMITED = {"ratelimited", "rate_limited"}
_LATER = {
    "external_channel_migrating",
    "message_limit_exceeded",
    "org_login_required",
    "service_unavailable",
    "team_added_to_org",
}
_UNKNOWN = {"fatal_error", "internal_error", "request_timeout", "update_failed", "file_update_failed"}


def base_url(setting: str | None) -> str:
    return (setting or "https://slack.com/api").rstrip("/") + "/"


class Rejected(PlatformRefused):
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
            if answer_in(error).get("error") == tolerate:
                return {}
            raise _translate(method, error) from None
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


def answer_in(error: SlackApiError) -> Json:
    """Empty if what came back is not Slack's JSON, as from a proxy."""
    data = getattr(error.response, "data", None)
    return data if isinstance(data, dict) else {}


def _translate(method: str, error: SlackApiError) -> Exception:
    answer = answer_in(error)
    status, code = getattr(error.response, "status_code", 500), answer.get("error")
    if status == 429 or code in _RATE_LIMITED:
        wait = float(error.response.headers.get("Retry-After", 1))
        return NotSent(f"Slack is rate limiting {method}", wait)
    if status >= 500 or not code or code in _UNKNOWN:
        return ConnectionError(f"Slack failed in {method}: {code or f'HTTP {status}'}")
    if code in _LATER:
        return NotSent(f"Slack put off {method}: {code}")
    return Rejected(method, answer)


class PatientApi(Api):
    """Repeats each read until it works. Starting a long reading over could meet the rate limit for ever."""

    def __init__(self, api: Api) -> None:
        super().__init__(api.http, api.client.token or "", api.client.base_url)
        self.rate_limited = False

    async def call(self, method: str, *, tolerate: str = "", **given: Any) -> Json:
        once = super().call

        async def attempt() -> Json:
            try:
                return await once(method, tolerate=tolerate, **given)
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
        except PlatformRefused:
            raise
        except Exception as error:
            log.warning("Slack messages are held up: %r", error)
            await asyncio.sleep((isinstance(error, NotSent) and error.retry_after) or pause)
            pause = min(pause * 2, 30)
