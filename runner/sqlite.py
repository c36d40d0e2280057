"""The store on SQLite: one writing thread, which commits whatever has queued up with a single sync."""

import asyncio
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any

import aiosqlite

from . import migrations
from .errors import SetupError
from .store import Row, StoreError, T, Tx

LARGEST_GROUP = 64


class _Tx(Tx):
    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__()
        self._db = db

    def run(self, sql: str, *values: object) -> list[Row]:
        return self._db.execute(sql, values).fetchall()


@dataclass
class _Job:
    body: Callable[[Tx], Any]
    done: asyncio.Future[Any]
    value: Any = None
    error: BaseException | None = None
    signals: list[tuple[str, str]] = field(default_factory=list)


class SqliteStore:
    def __init__(self, writer: sqlite3.Connection, reader: aiosqlite.Connection) -> None:
        self._writer, self._reader = writer, reader
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._listeners: defaultdict[str, list[Callable[[str], object]]] = defaultdict(list)
        self._loop = asyncio.get_running_loop()
        self._closed = False

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path) -> AsyncIterator["SqliteStore"]:
        path.touch(0o600)
        with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as writer:
            _prepare(writer, path)
            async with aiosqlite.connect(path) as reader:
                writer.row_factory = reader.row_factory = sqlite3.Row
                store = cls(writer, reader)
                thread = Thread(target=store._write, name="sayso-store", daemon=True)
                thread.start()
                try:
                    yield store
                finally:
                    store._closed = True
                    store._jobs.put(None)
                    thread.join()

    async def transact(self, body: Callable[[Tx], T]) -> T:
        if self._closed:
            raise StoreError("the database is closed")
        done: asyncio.Future[T] = self._loop.create_future()
        self._jobs.put(_Job(body, done))
        return await done

    async def read(self, sql: str, *values: object) -> list[Row]:
        try:
            return list(await self._reader.execute_fetchall(sql, values))
        except sqlite3.OperationalError as error:
            raise StoreError(str(error)) from error

    def listen(self, topic: str, listener: Callable[[str], object]) -> None:
        self._listeners[topic].append(listener)

    def _write(self) -> None:
        while True:
            group = [self._jobs.get()]
            while len(group) < LARGEST_GROUP and not self._jobs.empty():
                group.append(self._jobs.get())
            if jobs := [job for job in group if job]:
                self._commit(jobs)
                self._loop.call_soon_threadsafe(self._report, jobs)
            if len(jobs) < len(group):
                return

    def _commit(self, jobs: list[_Job]) -> None:
        db = self._writer
        try:
            db.execute("BEGIN IMMEDIATE")
            for job in jobs:
                db.execute("SAVEPOINT job")
                tx = _Tx(db)
                try:
                    job.value, job.signals = job.body(tx), tx.signals
                except sqlite3.OperationalError:
                    raise  # SQLite may have undone the whole group
                except BaseException as error:
                    job.error = error
                    db.execute("ROLLBACK TO job")
                db.execute("RELEASE job")
            db.execute("COMMIT")
        except sqlite3.Error as error:
            db.rollback()
            for job in jobs:
                job.error, job.signals = StoreError(str(error)), []

    def _report(self, jobs: list[_Job]) -> None:
        for job in jobs:
            if job.done.cancelled():
                pass
            elif job.error:
                job.done.set_exception(job.error)
            else:
                job.done.set_result(job.value)
            for topic, key in dict.fromkeys(job.signals):
                for listener in self._listeners[topic]:
                    self._loop.call_soon(listener, key)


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
        raise SetupError(f"Cannot open {path}: {error}.") from error
