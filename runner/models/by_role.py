"""Opens the model of each role."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from ..contracts.model import Model
from .opening import open_model


@asynccontextmanager
async def open_models(
    roles: Mapping[str, str | Model | None], env: Mapping[str, str], provider_tools: Sequence[str] = ()
) -> AsyncIterator[dict[str, Model]]:
    """Each is given by name, or is open already. Only the main one gets the provider's own tools."""
    async with AsyncExitStack() as stack:
        models = {}
        for role, model in roles.items():
            if model is None or isinstance(model, str):
                opening = open_model(model, env, provider_tools=provider_tools if role == "main" else ())
                model = await stack.enter_async_context(opening)
            models[role] = model
        yield models
