"""Copies the state from SQLite into Postgres, and back."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ...contracts.errors import SetupError
from .. import Tx, migrations
from ..engine import WITH_WORK
from ..home import DATABASE, MOVED, alone
from ..sqlite import as_text
from . import database, dialect, queue
from .dialect import Connection, PostgresTx
from .store import publish


async def move(home: Path, url: str) -> dict[str, int]:
    """Returns the number of rows in each table."""
    path = home / DATABASE
    if not path.is_file():
        raise SetupError(f"There is no {path} to move.")
    async with alone(home, wait=0):  # which also brings its format up to date
        with closing(sqlite3.connect(path)) as source, database.connected(url) as db:
            source.text_factory = as_text
            database.migrate(db)
            with db.transaction():
                counts = _fill(source, db)
    path.rename(home / MOVED)
    return counts


def _fill(source: sqlite3.Connection, db: Connection) -> dict[str, int]:
    tx = PostgresTx(db)
    tx.run(database.LOCK)
    tables = _tables(source, tx)
    if used := [table for table in tables if tx.one(f"SELECT 1 FROM {table} LIMIT 1")]:
        raise SetupError(f"The database already holds {', '.join(used)}. Name a new one. Nothing was moved.")
    counts = {table: _copy(source, db, table) for table in tables}
    queue.hand_on(tx)
    for (conversation,) in tx.run(WITH_WORK):
        tx.wake(conversation)
    publish(tx)
    return counts


def _copy(source: sqlite3.Connection, db: Connection, table: str) -> int:
    tx, rows, count = PostgresTx(db), source.execute(f"SELECT * FROM {table}"), 0
    columns = [name for name, *_ in rows.description]
    with db.cursor().copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN".encode()) as copy:
        for row in rows:
            copy.write_row([dialect.stored(value) for value in row])
            count += 1
    for column in columns:
        if sequence := tx.value("SELECT pg_get_serial_sequence($1, $2)", table, column):
            tx.run(f"SELECT setval($1, MAX({column})) FROM {table}", sequence)
    return count


def copy_out(url: str, path: Path) -> None:
    """Write the database, as of one moment, to a new SQLite file. That holds nobody up."""
    path.touch(0o600, exist_ok=False)
    with database.snapshot(url) as db, closing(sqlite3.connect(path)) as target, target:
        tx = PostgresTx(db)
        if not (version := database.version(tx)):
            raise SetupError("The database in SAYSO_DATABASE_URL is empty.")
        target.executescript(";".join([*migrations.scripts()[:version], f"PRAGMA user_version = {version}"]))
        for table in _tables(target, tx):
            columns = [name for name, *_ in target.execute(f"SELECT * FROM {table}").description]
            with db.cursor(table) as rows:  # named, so that it comes a page at a time
                rows.execute(f"SELECT {', '.join(columns)} FROM {table}".encode())
                target.executemany(
                    f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})",
                    (tuple(map(dialect.loaded, row)) for row in rows),
                )


def _tables(sqlite: sqlite3.Connection, tx: Tx) -> list[str]:
    """Those that both have. The rest is search indexes, which fill themselves, and the queue."""
    names = sqlite.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
    return [name for (name,) in names if tx.value("SELECT to_regclass($1)", name)]
