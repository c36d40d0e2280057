"""Puts discord.py's errors in the runner's terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

import aiohttp
import discord

from .. import NotSent, PlatformRefused

PORTAL = "on the Bot page of the Discord developer portal"
BAD_TOKEN = f"Discord refused DISCORD_BOT_TOKEN. Reset the token {PORTAL}."
AUTHENTICATION_FAILED = 4004  # a close code of the gateway
# Codes for "too fast" and "switched off for now", which need not come with the status 429.
PASSING = {20016, 20028, 20029, 40003, 40004, 40006, 40062}
RETRY_SECONDS = 60


@contextmanager
def of_the_gateway() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure:
        raise PlatformRefused(BAD_TOKEN) from None
    except discord.PrivilegedIntentsRequired:
        raise PlatformRefused(f"Turn on Message Content Intent {PORTAL}.") from None
    except discord.ConnectionClosed as error:  # discord.py reconnects after all but the fatal codes
        bad_token = error.code == AUTHENTICATION_FAILED
        raise PlatformRefused(BAD_TOKEN if bad_token else f"Discord refused to connect: {error}") from None


@contextmanager
def of_a_request() -> Iterator[None]:
    try:
        yield
    except discord.RateLimited as error:
        raise NotSent("Discord's rate limit", error.retry_after) from None
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
        raise NotSent(f"cannot reach Discord: {error}") from None
    except discord.HTTPException as error:
        if is_final(error):
            raise PlatformRefused(f"Discord answered {error}") from None
        if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise
        if error.status == HTTPStatus.UNAUTHORIZED:  # the post can wait for a new token
            raise NotSent(BAD_TOKEN) from None
        retry_after = float(error.response.headers.get("Retry-After", RETRY_SECONDS))
        raise NotSent("Discord's rate limit", retry_after) from None


def is_final(error: discord.HTTPException) -> bool:
    """Whether the same request would be refused later too."""
    return (
        error.status < HTTPStatus.INTERNAL_SERVER_ERROR
        and error.status not in (HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS)
        and error.code not in PASSING
    )
