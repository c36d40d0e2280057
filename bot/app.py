"""Puts a bot together from its settings."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

from ..adapters.terminal import TerminalChannel
from ..runner.contracts.channel import Channel
from ..runner.contracts.model import Model
from ..runner.service import Membership, Service, open_models
from . import observe
from .commands.dispatch import Commands
from .settings import Settings
from .toolbox import equipped

THREADS = 64  # so that one person's slow tools hold up nobody else's


def platforms(settings: Settings) -> list[Channel]:
    return [platform.build() for platform in settings.platforms]


def opened(
    settings: Settings,
    channels: Sequence[Channel] = (),
    wait: float = 0,
    membership: Membership | None = None,
) -> AbstractAsyncContextManager[Service]:
    """Own the home, with the tools loaded and the policy checked. Raises `HomeInUse`."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
    url = settings.env.sayso_database_url
    return equipped(
        settings.home,
        settings.toml,
        channels=[TerminalChannel(settings.home), *channels],
        owners=settings.env.sayso_owners,
        users=settings.env.sayso_users,
        secrets=settings.secrets,
        model_url=settings.variables.get("SAYSO_MODEL_URL", ""),
        wait=wait,
        membership=membership or (Membership(url) if url else None),
    )


@asynccontextmanager
async def serving(
    runner: Service, settings: Settings, gateway: bool = True, models: Mapping[str, Model] | None = None
) -> AsyncIterator[None]:
    """Open the models that are not given, listen unless this is only a worker, and advance tasks."""
    toml = settings.toml
    roles = {"main": settings.env.sayso_model, **toml.models, **(models or {})}
    async with (
        open_models(roles, settings.variables, toml.provider_tools) as ready,
        AsyncExitStack() as stack,
    ):
        await runner.start_timed_jobs(toml.schedules, toml.retention)
        if gateway:  # it logs and traces every worker's tasks too
            await stack.enter_async_context(observe.observing(runner, toml.observe))
            await stack.enter_async_context(runner.listening(Commands(runner, settings)))
        async with runner.working(ready):
            yield
