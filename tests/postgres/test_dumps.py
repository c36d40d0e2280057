"""A dump of every released format is restored, upgraded, and used as the SQLite samples are."""

import itertools
import re
import shutil
import subprocess
from pathlib import Path

import psycopg
import pytest

from fakes.chat import FakeChat
from fakes.postgres import query
from sayso.bot import settings
from sayso.bot.setup import home_checks
from sayso.runner.store import migrations
from sayso.runner.store.postgres import database
from stored import test_formats as uses
from stored.sample import SETTINGS, Tools

pytestmark = pytest.mark.slow
DUMPS = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=DUMPS, ids=lambda folder: folder.name)
async def old(bot, url, request):
    with psycopg.connect(url) as db:
        db.execute((request.param / "dump.sql").read_bytes())
    shutil.copytree(request.param, "home", ignore=shutil.ignore_patterns("dump.sql"))
    tools, platforms = Tools(), [FakeChat(), FakeChat("other")]
    for platform in platforms:
        platform.ids = itertools.count(1_000)  # the sample has seen the first ones
    running = await bot(tools=tools.all, toml=SETTINGS, platforms=platforms, env={"SAYSO_DATABASE_URL": url})
    running.ran = tools.ran
    assert query(url, "SELECT version FROM format") == [(len(migrations.scripts()),)]
    return running


@pytest.mark.parametrize(
    "use",
    [
        uses.test_a_samples_open_cards_can_still_be_decided,
        uses.test_a_sample_still_has_what_people_told_it,
        uses.test_a_sample_still_has_what_owners_set_and_spent,
    ],
)
async def test_a_restored_dump_works(old, use):
    await use(old)


async def test_an_unreadable_row_is_named_and_set_aside(old, url):
    def finding():
        return next(each for each in home_checks.check(settings.load()) if each.id in ("database", "damage"))

    query(url, "UPDATE events SET facts = '{' WHERE kind = 'Opened'")
    assert finding().status == "fault"
    assert (await old.chat.answer_to(1, "pending")).data == ()
    await old.chat.sees("my record of this task is damaged")
    assert "Erased the words" in await old.chat.command(1, "erase chat:4 confirm")
    assert finding().status == "warning" and old.ran == []


def migrated(url):
    with database.connected(url) as db:
        database.migrate(db)
    return url


def schema(url):
    dump = subprocess.run(["pg_dump", "--schema-only", url], capture_output=True, text=True, check=True)
    return re.sub(r"^(--.*|\\(un)?restrict .*|)\n", "", dump.stdout, flags=re.MULTILINE)


@pytest.mark.parametrize("folder", DUMPS, ids=lambda folder: folder.name)
def test_an_upgraded_dump_has_the_schema_of_a_new_database(server, url, folder):
    with psycopg.connect(url) as db:
        db.execute((folder / "dump.sql").read_bytes())
    assert schema(migrated(url)) == schema(migrated(server.database()))


def test_every_number_has_64_bits_as_on_sqlite(url):
    narrow = """
        SELECT table_name, column_name FROM information_schema.columns
        WHERE table_schema = 'public' AND table_name NOT LIKE 'procrastinate%'
            AND data_type IN ('integer', 'real')
    """
    assert query(migrated(url), narrow) == [("format", "version")]
