"""`sayso run`."""

import asyncio
import logging
import signal
from argparse import ArgumentParser
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from ..runner import admission
from ..runner.redact import Redactor
from ..runner.runner import HomeInUse
from . import app, logs
from .commands.dispatch import Commands
from .settings import Settings, load
from .web import server as web

log = logging.getLogger(__name__)

WAIT_FOR_HOME = 3  # seconds: a terminal command may be holding it


def _settings(level: int) -> Settings:
    settings = load()
    logs.set_up(Redactor(settings.secrets), level, settings.toml.observe)
    return settings


async def run(parser: ArgumentParser, argv: list[str]) -> int:
    parser.parse_args(argv)
    settings = _settings(logging.INFO)
    platforms = app.platforms(settings)
    async with (
        app.opened(settings, [*platforms, *web.channels()], WAIT_FOR_HOME) as runner,
        app.serving(runner, settings),
        web.serving(runner, settings),
    ):
        await admission.offer_ownership(runner.rt)
        if not platforms:
            log.warning("No platform has its tokens set, so only the terminal is served. See .env.example.")
        log.info("sayso is running with %s, on %s", runner.rt.models["main"].name, settings.home)
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await stop.wait()
        log.info("stopping; running calls get up to %g s", settings.toml.limits.shutdown_seconds)
        asyncio.get_running_loop().remove_signal_handler(signal.SIGINT)  # a second Ctrl-C does not wait
    return 0


@asynccontextmanager
async def standing_in(working: bool) -> AsyncIterator[None]:
    """Serve the terminal alone for a while. Unless `working`, only commands, which need no model."""
    settings = _settings(logging.ERROR)
    async with AsyncExitStack() as stack:
        with suppress(HomeInUse):  # a bot has started meanwhile, and will do
            runner = await stack.enter_async_context(app.opened(settings))
            commands = Commands(runner, settings)
            await stack.enter_async_context(
                app.serving(runner, settings) if working else runner.listening(commands)
            )
        yield
