"""`sayso worker`, `sayso move`, and what `sayso doctor` checks on Postgres."""

import logging
from argparse import ArgumentParser
from collections.abc import Iterator

from ..adapters.findings import Finding
from ..runner.errors import SetupError
from ..runner.store.home import MOVED, postgres
from . import app
from .run import seated, until_stopped
from .settings import Settings, load
from .web import server as web

log = logging.getLogger(__name__)

NEEDS_URL = "This needs Postgres. Set SAYSO_DATABASE_URL to postgresql://USER:PASSWORD@HOST/NAME."


async def worker(parser: ArgumentParser, argv: list[str]) -> int:
    settings, seat = seated(parser, argv, gateway=False)
    if not seat:
        raise SetupError(NEEDS_URL)
    async with (
        app.opened(settings, [*app.platforms(settings), *web.channels()], seat=seat) as runner,
        app.serving(runner, settings, gateway=False),
    ):
        log.info("sayso is working with %s, on %s", runner.rt.models["main"].name, settings.home)
        await until_stopped(settings)
    return 0


async def move(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Stop sayso first, and set SAYSO_DATABASE_URL to a new database."
    parser.parse_args(argv)
    settings = load()
    if not (url := settings.env.sayso_database_url):
        raise SetupError(NEEDS_URL)
    counts = await postgres("moving").move(settings.home, url)
    print(f"Moved {counts['tasks']:,} task(s) and {counts['cards']:,} card(s) into Postgres.")
    print(f"The old database is now {settings.home / MOVED}. Delete it once all is well.")
    return 0


def findings(settings: Settings) -> Iterator[Finding]:
    try:
        shared, owners = postgres("cluster").examine(settings.env.sayso_database_url, settings.home)
    except SetupError as error:
        fix = "Correct the address, or start the server."
        yield Finding("database", "fault", str(error), "SAYSO_DATABASE_URL", fix)
        return
    yield Finding("database", "ok", "Postgres answers.")
    if shared:
        yield Finding("workspaces", "ok", f"{settings.home} is the folder that the gateway has.")
    elif shared is None:
        detail = "No gateway is running, so there is no folder to compare this one with."
        yield Finding("workspaces", "warning", detail, "SAYSO_HOME", "Check again while sayso run is up.")
    else:
        detail = f"{settings.home} is not the folder that the gateway has, so tools see different files."
        yield Finding("workspaces", "fault", detail, "SAYSO_HOME", "Mount one volume there on every machine.")
    if not settings.env.sayso_owners and not owners:
        fix = "Start sayso run, and send the bot the code that it prints."
        yield Finding("owners", "warning", "There is none yet.", "SAYSO_OWNERS", fix)
