"""Every released format still opens, and a format changes all or nothing."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sayso import tool
from sayso.runner.errors import SetupError
from sayso.runner.store import migrations
from sayso.runner.store.sqlite import SqliteStore

VERSIONS = range(1, len(migrations.scripts()) + 1)


def sample(version):
    return Path(__file__).with_name(f"format-{version}.sqlite")


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def schema(path):
    return query(path, "SELECT name, sql FROM sqlite_master ORDER BY name"), query(
        path, "PRAGMA user_version"
    )


async def open_and_close(path):
    async with SqliteStore.open(path):
        pass


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.sqlite
async def test_the_open_card_in_each_sample_is_approved_and_its_call_runs(bot, tmp_path, version):
    paid = []

    @tool(risk="critical")
    async def pay(who: str) -> str:
        """Pay someone."""
        paid.append(who)
        return f"paid {who}"

    (tmp_path / "home").mkdir()
    database = shutil.copy(sample(version), tmp_path / "home/sayso.db")
    [(card,)] = query(database, "SELECT id FROM cards WHERE verdict IS NULL")
    bot = await bot(tools=[pay])
    bot.chat._ids = iter(range(1_000, 2_000))  # the sample has seen the first ones

    assert await bot.chat.command(1, f"approve {card}") == "Approved."
    await bot.chat.sees("Result: paid the baker")
    assert paid == ["the baker"]
    [request] = bot.model.requests
    assert "Heard: Person 4: hello" in [turn.text for turn in request.turns]


async def test_the_newest_sample_matches_the_migrations(tmp_path):
    await open_and_close(tmp_path / "new.db")
    assert schema(shutil.copy(sample(VERSIONS[-1]), tmp_path)) == schema(tmp_path / "new.db"), (
        "A released format needs a new migration folder. Then run tests/stored/write_sample.py."
    )


async def test_a_migration_that_fails_halfway_leaves_the_format_before_it(tmp_path, monkeypatch):
    path, released = tmp_path / "sayso.db", migrations.scripts()
    good = "CREATE TABLE kept (x TEXT); INSERT INTO notes VALUES ('a', 'b', 'c');"
    half = "CREATE TABLE half (x TEXT); DELETE FROM notes;"
    monkeypatch.setattr(migrations, "scripts", lambda: [*released, good, f"{half} DROP TABLE absent;"])
    with pytest.raises(SetupError, match="no such table: absent"):
        await open_and_close(path)

    assert query(path, "PRAGMA user_version") == [(len(released) + 1,)]
    assert query(path, "SELECT name FROM sqlite_master WHERE name IN ('kept', 'half')") == [("kept",)]
    assert query(path, "SELECT * FROM notes") == [("a", "b", "c")]

    monkeypatch.setattr(migrations, "scripts", lambda: [*released, good, half])
    await open_and_close(path)
    assert query(path, "PRAGMA user_version") == [(len(released) + 2,)]


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
@pytest.mark.sqlite
async def test_a_newer_database_is_refused_byte_for_byte_untouched(bot, tmp_path, journal):
    (tmp_path / "home").mkdir()
    path = Path(shutil.copy(sample(VERSIONS[-1]), tmp_path / "home/sayso.db"))
    query(path, f"PRAGMA journal_mode = {journal}")
    query(path, f"PRAGMA user_version = {VERSIONS[-1] + 1}")
    before = path.read_bytes()
    with pytest.raises(SetupError, match="Upgrade sayso"):
        await bot()
    assert path.read_bytes() == before


async def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    path = tmp_path / "sayso.db"
    path.write_text("notes of mine\n" * 100)
    with pytest.raises(SetupError, match="not a database"):
        await open_and_close(path)
    assert path.read_text() == "notes of mine\n" * 100
