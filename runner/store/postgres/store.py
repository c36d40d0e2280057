"""The store on Postgres. A process may write only while it holds a lease, which its writing thread renews.

One that loses its lease, or cannot tell whether a commit went through, is out for good: to the others it has
crashed, and they recover its work as from a crash.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from queue import Empty

import psycopg

from .. import NoRoom, Query, Row, StoreError, Tx, migrations
from ..writer import Signal, Write, Writer
from . import database, dialect, queue
from .database import reason
from .dialect import Connection, PostgresTx

log = logging.getLogger(__name__)

BEAT = 1  # seconds between heartbeats
TRUSTED = queue.LEASE - 1  # so that a process gives up before the others take its work
LONGEST_PAUSE = 4  # seconds within a transaction, so that a frozen process cannot keep the lock
RETRY = 0.2
_NEWS = "SELECT id, topic, key FROM signals WHERE id > %s ORDER BY id"


class PostgresStore(Writer):
    def __init__(self, url: str, on_lost: Callable[[], object]) -> None:
        super().__init__()
        self._url, self._on_lost = url, on_lost
        self._writer: Connection | None = None
        self._reader: Connection | None = None
        self._reading = ThreadPoolExecutor(1, "sayso-reader")
        self._lost = ""  # why
        with database.connected(url) as db:
            database.migrate(db)
            tx, self._renewed = PostgresTx(db), time.monotonic()
            self.process, self._format = queue.join(tx), len(migrations.scripts())
            self._heard: int = tx.value("SELECT COALESCE(MAX(id), 0) FROM signals")

    @classmethod
    @asynccontextmanager
    async def open(
        cls, url: str, on_lost: Callable[[], object] = lambda: None
    ) -> AsyncIterator["PostgresStore"]:
        store = cls(url, on_lost)
        helpers = [asyncio.create_task(store._watch()), asyncio.create_task(store._hear())]
        try:
            with store._writing():
                yield store
        finally:
            for helper in helpers:
                helper.cancel()
            store._close()
            await asyncio.gather(*helpers, return_exceptions=True)

    def _close(self) -> None:
        self._commit([Write(lambda tx: queue.leave(tx, self.process), self._loop.create_future())])
        self._lost = "the database is closed"
        self._reading.shutdown()
        for db in filter(None, (self._writer, self._reader)):
            db.close()

    # The lease

    @property
    def lost(self) -> str:
        """Why this process is out, if it is."""
        if not self._lost and time.monotonic() - self._renewed > TRUSTED:
            self._lost = f"the database was out of reach for {TRUSTED} seconds"
        return self._lost

    def _stop_if_lost(self) -> None:
        """Call it before acting on the database's answer, as this process may have been frozen since."""
        if self.lost and not self._closed:
            self._closed = True
            log.error("This process can write no more: %s", self.lost)
            self._on_lost()

    async def _watch(self) -> None:
        while not self._closed:
            await asyncio.sleep(RETRY)
            self._stop_if_lost()

    def _report(self, writes: list[Write], signals: Iterable[Signal]) -> None:
        self._stop_if_lost()
        super()._report(writes, signals)

    def _next(self) -> Write | None:
        while True:
            with suppress(Empty):
                return self._writes.get(timeout=BEAT)
            self._loop.call_soon_threadsafe(self._report, [], self._commit([]))

    # Writing

    def _commit(self, writes: list[Write]) -> Iterable[Signal]:
        started = time.monotonic()
        beating = started - self._renewed >= BEAT
        try:
            db = self._begin()
            tx = PostgresTx(db)
            for write in writes:
                self._run(db, tx, write)
            if beating:
                queue.beat(tx, self.process)
                tx.run("DELETE FROM signals WHERE at < now() - interval '1 minute'")
            publish(tx)
            news = _last_but_one(db, f"{_NEWS % self._heard}; COMMIT")
        except (psycopg.Error, StoreError) as error:
            self._lost = self._lost or f"the database was lost in a transaction ({reason(error)})"
            if self._writer:
                self._writer.close()
            for write in writes:
                write.error = StoreError(self._lost)
            return []
        if beating:
            self._renewed = started
        return self._unheard(news)

    def _begin(self) -> Connection:
        """Until a body has run, a broken connection has cost nothing, and can be waited out."""
        begin = f"""
            BEGIN;
            SET LOCAL idle_in_transaction_session_timeout = '{LONGEST_PAUSE}s';
            SET LOCAL tcp_user_timeout = '{LONGEST_PAUSE}s';  -- for a freeze within a long result
            SET LOCAL sayso.process = {self.process};
            {database.LOCK};
            SELECT version FROM format, procrastinate_workers WHERE id = {self.process};
            SAVEPOINT write
        """
        while not self.lost:
            try:
                if not self._writer or self._writer.closed:
                    self._writer = database.connect(self._url)
                match _last_but_one(self._writer, begin):
                    case [(self._format,)]:
                        return self._writer
                    case []:
                        self._lost = "the other processes have taken over its work"
                    case _:
                        self._lost = "a newer sayso has upgraded the database"
            except psycopg.Error:
                time.sleep(RETRY)
            if self._writer:
                self._writer.close()
        raise StoreError(self._lost)

    def _run(self, db: Connection, tx: Tx, write: Write) -> None:
        before = len(tx.signals)
        try:
            write.value = write.body(tx)
        except BaseException as error:
            write.error = _explained(error) if isinstance(error, psycopg.Error) else error
            del tx.signals[before:]
            db.execute("ROLLBACK TO write")
        else:
            db.execute("RELEASE write; SAVEPOINT write")

    # Reading

    async def read(self, sql: Query, *values: object) -> list[Row]:
        if self._closed:
            raise StoreError("the database is closed")
        try:
            return await self._loop.run_in_executor(self._reading, self._read, sql, values)
        finally:
            self._stop_if_lost()

    def _read(self, sql: Query, values: tuple[object, ...]) -> list[Row]:
        while not self.lost:
            try:
                if not self._reader or self._reader.closed:
                    self._reader = database.connect(self._url)
                return PostgresTx(self._reader).run(sql, *values)
            except psycopg.Error as error:
                if self._reader and not self._reader.closed:
                    raise _explained(error) from None
                time.sleep(RETRY)
        raise StoreError(self.lost)

    # Signals

    async def _hear(self) -> None:
        """Only for speed: each commit, and so each heartbeat, brings the signals too."""
        while True:
            with suppress(psycopg.Error):
                async with await psycopg.AsyncConnection.connect(**database.options(self._url)) as db:
                    await db.execute("LISTEN sayso")
                    while True:
                        topics = [notice.payload async for notice in db.notifies(stop_after=1)]
                        if any(self._listeners[topic] for topic in topics):
                            news = await db.execute(_NEWS, [self._heard])
                            self._report([], self._unheard(await news.fetchall()))
            await asyncio.sleep(BEAT)

    def _unheard(self, news: list[Row]) -> Iterator[Signal]:
        for id, topic, key in news:
            if id > self._heard:
                self._heard = id
                yield topic, dialect.loaded(key)


def _explained(error: psycopg.Error) -> StoreError:
    if isinstance(error, psycopg.errors.DiskFull):
        return NoRoom("The disk of sayso's database server")
    return StoreError(f"The database failed: {reason(error)}.")


def publish(tx: Tx) -> None:
    """Store a transaction's signals, and a job for each wake."""
    signals = dict.fromkeys(tx.signals)
    for topic, key in signals:
        if topic == "wake":
            queue.defer(tx, key)
    if signals:
        tx.run(
            "WITH new AS (INSERT INTO signals (topic, key) SELECT * FROM unnest($1::TEXT[], $2::TEXT[])"
            " RETURNING topic) SELECT pg_notify('sayso', topic) FROM new",
            [topic for topic, _ in signals],
            [dialect.stored(key) for _, key in signals],
        )


def _last_but_one(db: Connection, statements: str) -> list[Row]:
    """Run several statements in one round trip, and return the rows of the last but one."""
    return db.execute(statements.encode(), prepare=False).set_result(-2).fetchall()
