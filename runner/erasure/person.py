"""Erases what one person said."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .. import damage, decisions, memory, schedules
from ..channel import Person, Place
from ..errors import Declined
from ..journal.tasks import IS_OPEN
from ..memory import links
from ..posts import outbox
from ..runtime import Runtime
from ..store import Tx
from . import disk, scrub

WAIT_FOR_CALLS = 5  # seconds, for stopped calls to clean up


@dataclass(frozen=True)
class Erased:
    tasks: int
    left: list[Path]  # files and folders that may still hold some of it


async def erase_person(rt: Runtime, by: Person, person: str) -> Erased:
    """It can be run again, to finish after a crash."""
    await damage.erase(rt)
    stopped = await rt.store.transact(lambda tx: _stop(rt, tx, by, person))
    if running := [work for id in stopped for work in rt.work.get(id, ())]:
        await asyncio.wait(running, timeout=WAIT_FOR_CALLS)

    count = 0
    rows = await rt.store.read(
        "SELECT id FROM tasks WHERE person = ? AND erased = 0 ORDER BY created", person
    )
    for start in range(0, len(rows), scrub.BATCH):
        count += await rt.store.transact(
            partial(scrub.tasks, ids=[id for (id,) in rows[start : start + scrub.BATCH]])
        )
    for conversation, seq in await _remarks(rt, person):
        await rt.store.transact(partial(scrub.remark, conversation=conversation, seq=seq))

    rooms = await rt.store.read(
        "SELECT DISTINCT room FROM tasks WHERE person = ? AND private = 1 AND parent IS NULL", person
    )
    dms = [room for (room,) in rooms]
    await rt.store.transact(lambda tx: _the_rest(rt, tx, person, dms))
    left = [folder for room in dms for folder in await disk.remove_files(rt, room)]
    return Erased(count, left + await disk.empty_log(rt))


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
    links.remove(rt, tx, person)
    for table in ("overheard", "grants", "api_tokens", "admit_cards"):
        tx.run(f"DELETE FROM {table} WHERE person = ?", person)
    rooms = {outbox.direct(person).room, *dms}
    # Such as the answer to a command. A slot holds a card, which may be another's to decide.
    for id, place in tx.run("SELECT id, place FROM outbox WHERE slot = ''"):
        if Place.parse(place).room in rooms:
            tx.run("DELETE FROM outbox WHERE id = ?", id)
    for (conversation,) in tx.run("SELECT DISTINCT conversation FROM web_posts"):
        if Place.parse(conversation).room in rooms:
            tx.run("DELETE FROM web_posts WHERE conversation = ?", conversation)
