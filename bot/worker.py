"""`sayso worker` and `sayso move`."""

import logging
from argparse import ArgumentParser

from ..runner.errors import SetupError
from ..runner.home import MOVED, postgres
from . import app
from .run import seated, until_stopped
from .settings import load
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
