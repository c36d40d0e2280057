"""A database outlasts the versions of sayso and of Procrastinate that made it."""

import asyncio
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from procrastinate.schema import SchemaManager

from fakes.platform import until
from fakes.postgres import query
from sayso import SetupError
from sayso.runner.store import StoreError, migrations
from sayso.runner.store.postgres import database
from sayso.runner.store.postgres.dialect import PostgresTx
from sayso.runner.store.postgres.store import PostgresStore

pytestmark = pytest.mark.slow


@pytest.fixture
def upgrade(monkeypatch):
    """From this call on, sayso has one more format."""

    def scripts(*which, released=migrations.scripts):
        return [*released(*which), "CREATE TABLE novelties (id INTEGER PRIMARY KEY)"]

    return lambda: monkeypatch.setattr(migrations, "scripts", scripts)


async def start(url):
    async with PostgresStore.open(url):
        pass


async def test_a_database_is_not_made_with_another_queue_than_the_released_one(url, monkeypatch):
    later = SchemaManager.get_schema().replace("fetch_job_v2", "fetch_job_v3")
    monkeypatch.setattr(SchemaManager, "get_schema", lambda: later)
    with pytest.raises(SetupError, match="pip install procrastinate==") as raised:
        await start(url)
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert str(raised.value).split()[-1] in project["optional-dependencies"]["postgres"]
    assert not query(url, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'")


async def test_a_database_is_upgraded_and_used_whichever_procrastinate_is_installed(
    bot, url, monkeypatch, upgrade
):
    running = await bot(env={"SAYSO_DATABASE_URL": url})
    await running.chat.ask(4, 'do remember {"fact": "I keep three zebras"}')
    await running.stop()
    monkeypatch.setitem(sys.modules, "procrastinate.schema", None)  # so that importing it fails
    upgrade()
    await running.start()
    assert "three zebras" in (await running.chat.ask(4, 'do recall {"query": "zebra"}')).text
    assert query(url, "SELECT * FROM novelties") == []


async def test_processes_that_start_together_make_the_tables_once(url):
    def migrate():
        with database.connected(url) as db:
            database.migrate(db)

    with ThreadPoolExecutor() as threads, database.connected(url) as holder:
        with holder.transaction():
            holder.execute(database.LOCK)
            starts = [threads.submit(migrate) for _ in range(2)]
            await until(lambda: len(query(url, "SELECT 1 FROM pg_locks WHERE NOT granted")) == 2)
        assert [each.exception() for each in starts] == [None, None]


def test_a_transaction_sees_the_format_that_another_process_has_just_made(url):
    with database.connected(url) as db, db.transaction():
        assert database.version(PostgresTx(db)) == 0
        query(url, "CREATE TABLE format AS SELECT 1 AS version")
        assert database.version(PostgresTx(db)) == 1


async def test_a_newer_format_is_refused(url):
    await start(url)
    query(url, "UPDATE format SET version = 99")
    with pytest.raises(SetupError, match="format 99"):
        await start(url)


async def test_an_older_process_writes_nothing_once_a_newer_has_upgraded_the_database(url, upgrade):
    lost = asyncio.Event()
    async with PostgresStore.open(url, lost.set) as older:
        upgrade()
        await start(url)
        with pytest.raises(StoreError):
            await older.transact(lambda tx: tx.set_note("late", "", "1"))
        assert lost.is_set() and not query(url, "SELECT 1 FROM notes")
