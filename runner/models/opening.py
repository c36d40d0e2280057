"""Turns a model's name into a `Model`. Only the provider in use is imported: each takes seconds."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from ..contracts import proxies
from ..contracts.model import Model
from .endpoint import resolve


@asynccontextmanager
async def open_model(
    name: str | None, env: Mapping[str, str], *, provider_tools: Sequence[str] = ()
) -> AsyncIterator[Model]:
    """`name` is as in SAYSO_MODEL. Raises `SetupError`, and asks nothing of a provider until it is used."""
    endpoint = resolve(name, env, provider_tools)
    proxies.check()
    if endpoint.provider == "local":
        from .local import open_local

        opening: AbstractAsyncContextManager[Model] = open_local(endpoint, env)
    else:
        from .providers import OPENERS

        opening = OPENERS[endpoint.provider](endpoint)
    async with opening as model:
        yield model
