"""`sayso run`."""

import asyncio
import gc
import logging
import os
import signal
import sys
from argparse import ArgumentParser
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from ..runner.contracts.redact import Redactor
from ..runner.service import CONCURRENCY, HomeInUse, Membership, NoRoom
from . import app
from .commands.dispatch import Commands
from .observe import logs
from .settings import Settings, load
from .web import server as web

log = logging.getLogger(__name__)

NO_OWNER = "sayso has no owner yet. To become it, send the bot this one-time code in a direct message:"
WAIT_FOR_HOME = 3  # seconds: a terminal command may be holding it
LOOK_FOR_ROOM = 2  # seconds


def configured(level: int) -> Settings:
    settings = load()
    logs.set_up(Redactor(settings.secrets), level, settings.toml.observe)
    return settings


def with_membership(
    parser: ArgumentParser, argv: list[str], gateway: bool
) -> tuple[Settings, Membership | None]:
    """The settings and, on Postgres, this process's part."""
    options = parser.add_argument_group("on Postgres")
    options.add_argument(
        "--concurrency",
        type=int,
        default=CONCURRENCY,
        metavar="N",
        help="conversations to advance at a time (default: %(default)s)",
    )
    options.add_argument("--wait", action="store_true", help="wait for a database that is down")
    args = parser.parse_args(argv)
    if args.concurrency < (least := 0 if gateway else 1):
        parser.error(f"--concurrency must be at least {least}")

    def start_afresh() -> None:
        """At once, and with no cleaning up: others have the work now, so not one more step of it may run."""
        words = ["run" if gateway else "worker", "--concurrency", str(args.concurrency), "--wait"]
        os.execv(sys.executable, [sys.executable, "-P", "-m", "sayso", *words])

    settings = configured(logging.INFO)
    url = settings.env.sayso_database_url
    return settings, Membership(url, gateway, args.concurrency, args.wait, start_afresh) if url else None


async def run(parser: ArgumentParser, argv: list[str]) -> int:
    settings, membership = with_membership(parser, argv, gateway=True)
    waiting = False
    while True:
        try:
            return await _serve(settings, membership)
        except NoRoom as error:
            if not waiting:
                log.error("%s sayso is waiting, and starts as soon as there is room.", error)
            waiting = True
            await asyncio.sleep(LOOK_FOR_ROOM)


async def _serve(settings: Settings, membership: Membership | None) -> int:
    platforms = app.platforms(settings)
    async with (
        app.opened(settings, [*platforms, *web.channels()], WAIT_FOR_HOME, membership) as runner,
        app.serving(runner, settings),
        web.serving(runner, settings),
    ):
        if code := await runner.offer_ownership():
            print(f"\n{NO_OWNER}\n\n    {code}\n", file=sys.stderr, flush=True)
        if not platforms:
            log.warning("No platform has its tokens set, so only the terminal is served. See .env.example.")
        log.info("sayso is running with %s, on %s", runner.models["main"].name, settings.home)
        await until_stopped(settings)
    return 0


async def until_stopped(settings: Settings) -> None:
    gc.freeze()  # what is loaded by now stays, so no collection need pause to search it
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await stop.wait()
    log.info("stopping; running calls get up to %g s", settings.toml.limits.shutdown_seconds)
    asyncio.get_running_loop().remove_signal_handler(signal.SIGINT)  # a second Ctrl-C does not wait


@asynccontextmanager
async def standing_in(working: bool) -> AsyncIterator[None]:
    """Serve the terminal alone for a while. Unless `working`, only commands, which need no model."""
    settings = configured(logging.ERROR)
    async with AsyncExitStack() as stack:
        with suppress(HomeInUse):  # a bot has started meanwhile, and will do
            runner = await stack.enter_async_context(app.opened(settings))
            commands = Commands(runner, settings)
            await stack.enter_async_context(
                app.serving(runner, settings) if working else runner.listening(commands)
            )
        yield
