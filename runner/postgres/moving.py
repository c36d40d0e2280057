"""Copies a SQLite home into Postgres, all or nothing."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ..engine import WITH_WORK
from ..errors import SetupError
from ..home import DATABASE, MOVED
from ..runner import alone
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
            database.migrate(db)
            with db.transaction():
                counts = _fill(source, db)
    path.rename(home / MOVED)
    return counts


def _fill(source: sqlite3.Connection, db: Connection) -> dict[str, int]:
    tx = PostgresTx(db)
    tx.run(database.LOCK)
    names = source.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
    # The rest are SQLite's own, and its search index.
    tables = [
        name for (name,) in names if tx.value("SELECT 1 FROM pg_class WHERE oid = to_regclass(?)", name)
    ]
    if used := [table for table in tables if tx.one(f"SELECT 1 FROM {table} LIMIT 1")]:
        raise SetupError(f"The database already holds {', '.join(used)}. Name a new one. Nothing was moved.")
    counts = {table: _copy(source, db, table) for table in tables}
    queue.hand_on(tx)
    for (conversation,) in tx.run(WITH_WORK):
        tx.signal("wake", conversation)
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
        if sequence := tx.value("SELECT pg_get_serial_sequence(?, ?)", table, column):
            tx.run(f"SELECT setval(?, MAX({column})) FROM {table}", sequence)
    return count
