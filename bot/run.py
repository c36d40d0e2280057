"""`sayso run`, and the terminal's programs, which work through it or else stand in for it."""

import asyncio
import logging
import signal
import sys
from argparse import ArgumentParser
from contextlib import AsyncExitStack, suppress

from ..runner import admission
from ..runner.redact import Redactor
from ..runner.runner import HomeInUse
from . import app, logs
from . import chat as client
from .commands.dispatch import Commands
from .commands.table import TABLE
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


async def chat(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("message", nargs="*", help="one request; without it, a conversation")
    args = parser.parse_args(argv)
    settings = _settings(logging.ERROR)
    async with AsyncExitStack() as stack:
        with suppress(HomeInUse):
            runner = await stack.enter_async_context(app.opened(settings))
            await stack.enter_async_context(app.serving(runner, settings))
        return await client.chat(settings.home, " ".join(args.message) or None)


async def command(parser: ArgumentParser, argv: list[str]) -> int:
    name = parser.prog.split()[-1]
    parser.usage = f"{parser.prog} {TABLE[name].usage} [--json]"
    parser.add_argument("--json", action="store_true", help="print JSON")
    args, words = parser.parse_known_args(argv)
    settings = _settings(logging.ERROR)
    async with AsyncExitStack() as stack:
        with suppress(HomeInUse):
            runner = await stack.enter_async_context(app.opened(settings))
            await stack.enter_async_context(runner.listening(Commands(runner, settings)))
            if name in ("approve", "deny", "edit", "answer", "ran", "resume"):
                print("sayso is not running. The task goes on when it next starts.", file=sys.stderr)
        return await client.command(settings.home, " ".join([name, *words]), args.json)
