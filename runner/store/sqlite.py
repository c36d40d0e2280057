"""The store on SQLite."""

import asyncio
import shutil
import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from pathlib import Path

import aiosqlite

from ..contracts.errors import SetupError
from . import NoRoom, Query, Row, StoreError, Tx, migrations
from .writer import Signal, Write, Writer

WAIT_FOR_READERS = 3  # seconds, for a backup or an export to let go of the log

# A byte that is not UTF-8 reads as \xff, which no JSON holds. So it spoils one row, and not the whole query.
as_text = partial(str, encoding="utf-8", errors="backslashreplace")


class SqliteTx(Tx):
    def __init__(self, db: sqlite3.Connection, path: Path = Path()) -> None:
        super().__init__()
        self._db, self._path = db, path

    def run(self, sql: Query, *values: object) -> list[Row]:
        try:
            return self._db.execute(*_bound(sql, values)).fetchall()
        except sqlite3.OperationalError as error:
            raise _explained(error, self._path) from error


def _bound(query: Query, values: tuple[object, ...]) -> tuple[str, dict[str, object]]:
    """To SQLite, $1 is a parameter whose name is "1"."""
    sql = query if isinstance(query, str) else query.sqlite
    return sql, {str(n): value for n, value in enumerate(values, 1)}


class SqliteStore(Writer):
    def __init__(self, writer: sqlite3.Connection, reader: aiosqlite.Connection, path: Path) -> None:
        super().__init__()
        self._writer, self._reader, self._path = writer, reader, path

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path) -> AsyncIterator["SqliteStore"]:
        path.touch(0o600)
        with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as writer:
            _prepare(writer, path)
            async with aiosqlite.connect(path) as reader:
                writer.row_factory = reader.row_factory = sqlite3.Row
                writer.text_factory = reader.text_factory = as_text
                store = cls(writer, reader, path)
                with store._writing():
                    yield store

    async def read(self, sql: Query, *values: object) -> list[Row]:
        try:
            return list(await self._reader.execute_fetchall(*_bound(sql, values)))
        except sqlite3.OperationalError as error:
            raise _explained(error, self._path) from error

    def _commit(self, writes: list[Write]) -> list[Signal]:
        db, signals = self._writer, []
        try:
            db.execute("BEGIN IMMEDIATE")
            for write in writes:
                db.execute("SAVEPOINT write")
                tx = SqliteTx(db, self._path)
                try:
                    write.value = write.body(tx)
                    signals += tx.signals
                except BaseException as error:
                    if not db.in_transaction:
                        raise  # SQLite has undone the whole group, as it may on a full disk
                    write.error = error
                    db.execute("ROLLBACK TO write")
                db.execute("RELEASE write")
            db.execute("COMMIT")
        except (sqlite3.Error, StoreError) as error:
            db.rollback()
            for write in writes:
                write.error = error if isinstance(error, StoreError) else _explained(error, self._path)
            return []
        return signals


async def empty_log(path: Path) -> bool:
    """The write-ahead log keeps earlier versions of pages. Returns whether it is empty now."""

    def checkpoint() -> bool:
        # A checkpoint holds up writers while it waits, so each try is short.
        with closing(sqlite3.connect(path, timeout=0.1)) as db:
            busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not busy

    deadline = time.monotonic() + WAIT_FOR_READERS
    while not (empty := await asyncio.to_thread(checkpoint)) and time.monotonic() < deadline:
        await asyncio.sleep(0.1)
    return empty


def _explained(error: BaseException, path: Path) -> StoreError:
    name = getattr(error, "sqlite_errorname", "")
    refused = name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN"))
    if name == "SQLITE_FULL" or (refused and path.exists() and not shutil.disk_usage(path).free):
        return NoRoom()
    if name in ("SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):  # as under a quota or a limit on file size
        return NoRoom(fault="takes no more: it is full, over a limit or failing")
    return StoreError(f"The database failed: {error}.")


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    scripts = migrations.scripts()
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > len(scripts):
            raise SetupError(
                f"{path} has format {version}, and this sayso knows only up to {len(scripts)}. "
                "Upgrade sayso. The file was not changed."
            )
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        for number, script in enumerate(scripts[version:], version + 1):
            db.executescript(f"BEGIN IMMEDIATE; {script}\n; PRAGMA user_version = {number}; COMMIT")
    except sqlite3.DatabaseError as error:
        if isinstance(full := _explained(error, path), NoRoom):
            raise full from error
        raise SetupError(f"Cannot open {path}: {error}.") from error
