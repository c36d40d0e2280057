"""Tells the ledger when a request is about to leave. Until then it has cost nothing, whatever happens."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any

from ..contracts.model import Model

_listener = ContextVar[Callable[[], Awaitable[None]] | None]("listener", default=None)


@asynccontextmanager
async def before_sending(model: Model, listener: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
    """Have the request wait for the listener. Somebody's own model is taken to send at once."""
    if not getattr(model, "announces_sending", False):
        await listener()
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


async def announce(request: Any) -> None:
    """An HTTP client's hook for requests. It calls the listener once there is a connection to write to."""

    async def trace(event: str, _: object) -> None:
        if listener and event.endswith("send_request_headers.started"):
            await listener()

    listener = _listener.get()
    request.extensions["trace"] = trace
