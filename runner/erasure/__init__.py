"""Erases what one person said, and the traces that erased words leave on the disk."""

import asyncio
import json
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .. import decisions, schedules
from ..channel import Person, Place
from ..decisions import Declined
from ..journal.tasks import IS_OPEN
from ..memory import facts as memory
from ..posts import outbox
from ..runtime import Runtime
from ..store import Tx
from . import scrub

BATCH = 50  # tasks in a transaction, so that replies are not held up
WAIT_FOR_CALLS = 5  # seconds, for stopped calls to clean up
WAIT_FOR_READERS = 3  # seconds, for a backup or an export to let go of the log


@dataclass(frozen=True)
class Erased:
    tasks: int
    left: list[Path]  # files and folders that may still hold some of it


async def erase_person(rt: Runtime, by: Person, person: str) -> Erased:
    """It can be run again, to finish after a crash."""
    stopped = await rt.store.transact(lambda tx: _stop(rt, tx, by, person))
    if running := [work for id in stopped for work in rt.work.get(id, ())]:
        await asyncio.wait(running, timeout=WAIT_FOR_CALLS)

    count = 0
    rows = await rt.store.read(
        "SELECT id FROM tasks WHERE person = ? AND erased = 0 ORDER BY created", person
    )
    for start in range(0, len(rows), BATCH):
        count += await rt.store.transact(
            partial(scrub.tasks, ids=[id for (id,) in rows[start : start + BATCH]])
        )
    for conversation, seq in await _remarks(rt, person):
        await rt.store.transact(partial(scrub.remark, conversation=conversation, seq=seq))

    rooms = await rt.store.read(
        "SELECT DISTINCT room FROM tasks WHERE person = ? AND private = 1 AND parent IS NULL", person
    )
    dms = [room for (room,) in rooms]
    await rt.store.transact(lambda tx: _the_rest(rt, tx, person, dms))
    left = [folder for room in dms for folder in await remove_files(rt, room)]
    return Erased(count, left + await empty_log(rt))


def _stop(rt: Runtime, tx: Tx, by: Person, person: str) -> list[str]:
    schedules.erase(tx, person)  # first, so that none starts another task
    ids = [id for (id,) in tx.run(f"SELECT id FROM tasks WHERE {IS_OPEN} AND person = ?", person)]
    for id in ids:
        with suppress(Declined):  # it ended with its parent
            decisions.stop(rt, tx, by, id)
    return ids


async def _remarks(rt: Runtime, person: str) -> list[tuple[str, int]]:
    rows = await rt.store.read(
        "SELECT conversation, seq, facts FROM events"
        " WHERE kind IN ('Noted', 'Decided') AND words != '{}' AND facts LIKE ?",
        f'%"{person}"%',
    )

    def theirs(facts: str) -> bool:
        event = json.loads(facts)
        return person in (event.get("speaker"), *(decider["id"] for decider in event.get("by", ())))

    return [(conversation, seq) for conversation, seq, facts in rows if theirs(facts)]


def _the_rest(rt: Runtime, tx: Tx, person: str, dms: list[str]) -> None:
    memory.erase(tx, person)
    for table in ("overheard", "grants", "api_tokens", "admit_cards"):
        tx.run(f"DELETE FROM {table} WHERE person = ?", person)
    tx.set_note("timezone", person, None)
    rooms = {outbox.direct(person).room, *dms}
    # Such as the answer to a command. A slot holds a card, which may be another's to decide.
    for id, place in tx.run("SELECT id, place FROM outbox WHERE slot = ''"):
        if Place.parse(place).room in rooms:
            tx.run("DELETE FROM outbox WHERE id = ?", id)
    for (conversation,) in tx.run("SELECT DISTINCT conversation FROM web_posts"):
        if Place.parse(conversation).room in rooms:
            tx.run("DELETE FROM web_posts WHERE conversation = ?", conversation)


async def remove_files(rt: Runtime, room: str) -> list[Path]:
    """Delete a chat's workspace and sidecar. Returns what would not go."""
    folders = [rt.workspace(Place.parse(room)), rt.sidecar(Place.parse(room))]
    for folder in filter(Path.exists, folders):
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
    return list(filter(Path.exists, folders))


async def empty_log(rt: Runtime) -> list[Path]:
    """SQLite's write-ahead log keeps earlier versions of pages. Returns the files that still may."""
    path = rt.home / "sayso.db"
    if not path.exists():  # on Postgres
        return []

    def checkpoint() -> bool:
        # A checkpoint holds up writers while it waits, so each try is short.
        with closing(sqlite3.connect(path, timeout=0.1)) as db:
            busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not busy

    deadline = time.monotonic() + WAIT_FOR_READERS
    while not await asyncio.to_thread(checkpoint):
        if time.monotonic() > deadline:
            return [path]
        await asyncio.sleep(0.1)
    return []
