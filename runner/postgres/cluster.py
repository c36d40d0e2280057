"""A process joins the others: as the gateway, a standby for it, or a worker."""

import asyncio
import fcntl
import logging
import os
import secrets
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import cast

from ..channel import Channel
from ..engine import Engine
from ..errors import SetupError
from ..home import DATABASE, LOCK, HomeInUse, Seat
from ..store import Store, Tx
from . import database, errands
from .dialect import PostgresTx
from .engine import PostgresEngine
from .store import PostgresStore

log = logging.getLogger(__name__)

LOOK_EVERY = 0.5  # seconds, for the database or the gateway's place
MARK = "gateway.mark"
NOT_SHARED = "SAYSO_HOME is not the folder that `sayso run` has, so tools would see different files."


@asynccontextmanager
async def joined(
    home: Path, seat: Seat, wait: float, channels: dict[str, Channel], kinds: Callable[[], Collection[str]]
) -> AsyncIterator[tuple[Store, Engine]]:
    """In a worker, each of `channels` is replaced by one that goes through the gateway."""
    async with AsyncExitStack() as stack:
        stack.enter_context(_sharing(home))
        if seat.patient:
            await _wait_for_server(seat.url)
        store = await stack.enter_async_context(PostgresStore.open(seat.url, seat.on_lost))
        if (home / DATABASE).exists() and not await store.read("SELECT 1 FROM tasks LIMIT 1"):
            raise SetupError(
                f"The state is still in {home / DATABASE}. Run `sayso move` to bring it into Postgres, "
                "or put that file aside to start afresh."
            )
        if await store.transact(lambda tx: is_shared(tx, home)) is False:
            log.warning("%s Mount one volume there on every machine.", NOT_SHARED)
        if seat.gateway:
            errands.answer_all(store, channels)
            await _lead(store, home, wait)
        else:
            channels |= {name: cast(Channel, errands.Remote(store, each)) for name, each in channels.items()}
        yield store, PostgresEngine(store, seat.concurrency, kinds)


@contextmanager
def _sharing(home: Path) -> Iterator[None]:
    """Hold the home's lock together with the others, which keeps out a sayso on SQLite, and `sayso move`."""
    file = os.open(home / LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        for _ in range(10):  # a terminal command takes it for a moment, to see whether a bot is running
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                time.sleep(0.1)
        else:
            raise HomeInUse(f"A sayso on SQLite is running on {home}. Stop it first.")
        yield
    finally:
        os.close(file)


async def _wait_for_server(url: str) -> None:
    said = ""
    while True:
        try:
            with database.connected(url):
                return
        except database.Unreachable as error:
            if said != (said := str(error)):
                log.warning("%s; trying until it works", error)
            await asyncio.sleep(LOOK_EVERY)


async def _lead(store: PostgresStore, home: Path, wait: float) -> None:
    def take(tx: Tx) -> bool:
        if tx.one("SELECT 1 FROM gateway"):
            return False
        tx.insert("gateway", process=store.process)
        mark = secrets.token_hex(8)
        with open(home / MARK, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(mark)
        tx.set_note("mark", "", mark)
        return True

    if await store.transact(take):
        return
    if not wait:
        raise HomeInUse("Another sayso is the gateway. Use the terminal on its machine, or the console.")
    log.info("Another sayso run is the gateway. This one is standing by.")
    while not await store.transact(take):
        await asyncio.sleep(LOOK_EVERY)


def is_shared(tx: Tx, home: Path) -> bool | None:
    """Whether this is the gateway's home. None while there is no gateway to compare with."""
    if not tx.one("SELECT 1 FROM gateway"):
        return None
    return (home / MARK).is_file() and (home / MARK).read_text() == tx.note("mark")


@contextmanager
def snapshot(url: str) -> Iterator[Tx]:
    """The database at one moment, read-only, without joining or holding anyone up."""
    with database.connected(url) as db, db.transaction():
        db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield PostgresTx(db)
