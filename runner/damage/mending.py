"""Moves unreadable rows to `set_aside`. The same transaction ends their tasks and tells people."""

import json
import logging
import re
import time
from contextlib import suppress
from functools import partial

from ..approvals import drawing, receipts
from ..contracts.channel import Place, Post
from ..contracts.config import OWNERS
from ..contracts.text import clip, visible
from ..delivery import outbox
from ..journal import audit, read, record, replay
from ..journal.events import Compacted
from ..journal.tasks import IS_OPEN
from ..runtime import Runtime
from ..schedules import stored
from ..store import Row, Tx, Unreadable
from . import faults, gaps
from .faults import Fault

log = logging.getLogger(__name__)

BATCH = 50  # tasks looked at in a transaction, so that replies are not held up
MOST_NOTICES = 10  # to an owner in an hour

Track = tuple[str, str]  # a conversation, and a task in it


class _Further(Exception):
    """Ending one task led to damage in another, so both must be mended together."""


def install(rt: Runtime) -> None:
    async def mend(error: Unreadable) -> None:
        await rt.people.refresh()
        if error.track:
            await _mend(rt, [error.track])
        elif not await rt.store.transact(partial(_mend_elsewhere, rt)):
            await sweep(rt)

    rt.store.mend = mend
    rt.store.listen("set aside", partial(log.error, "could not read %s, so it was set aside"))


async def sweep(rt: Runtime) -> None:
    """Look at every row, even those that nothing has needed lately."""
    await rt.store.transact(partial(_mend_elsewhere, rt))
    tracks = [(conversation, task) for conversation, task in await rt.store.read(faults.TRACKS)]
    for start in range(0, len(tracks), BATCH):
        await _mend(rt, tracks[start : start + BATCH])


async def erase(rt: Runtime) -> None:
    """Nobody can tell whom an unreadable row quotes, so erasing anyone empties them all."""
    await sweep(rt)
    await expire(rt, time.time())


async def expire(rt: Runtime, cutoff: float) -> int:
    """Empty those that may hold older words. Returns how many."""
    emptying = "UPDATE set_aside SET stored = '' WHERE stored != '' AND written <= ? RETURNING 1"
    return len(await rt.store.transact(lambda tx: tx.run(emptying, cutoff)))


async def _mend(rt: Runtime, tracks: list[Track]) -> None:
    def run(tx: Tx) -> None:
        found = {(f.conversation, f.task): f for track in tracks for f in _take_out(tx, *track)}
        for _, task in tracks:
            _regroup(tx, task)
        try:
            for fault in found.values():
                _see_to_task(rt, tx, fault)
        except Unreadable as error:
            if not error.track or error.track in tracks:
                raise RuntimeError(f"could not mend {error.track}") from error
            tracks.append(error.track)
            raise _Further from None

    while True:
        try:
            return await rt.store.transact(run)
        except _Further:
            continue


def _take_out(tx: Tx, conversation: str, id: str) -> list[Fault]:
    found: list[Fault] = []
    while fault := faults.in_journal(tx, conversation, id):
        row, task = fault.row, _task_of(tx, fault)
        if not found:
            _renew_summary(tx, conversation)
        tx.run("DELETE FROM events WHERE conversation = ? AND seq = ?", conversation, row["seq"])
        if task:
            fault = Fault("step", conversation, task["id"], fault.why, row)
            gaps.fill(tx, task, row)
        oldest = "SELECT MIN(created) FROM tasks WHERE conversation = ? AND erased = 0"
        _keep(tx, fault, task["created"] if task else tx.value(oldest, conversation) or 0)
        found.append(fault)
    return found


def _task_of(tx: Tx, fault: Fault) -> Row | None:
    """The row names its task twice, and either name may be what is damaged."""
    names = [fault.task, *re.findall(r'"task":"(\w+)"', str(fault.row["facts"]))[:1]]
    query = "SELECT * FROM tasks WHERE id = ? AND conversation = ?"
    return next(filter(None, (tx.one(query, name, fault.conversation) for name in names)), None)


def _renew_summary(tx: Tx, conversation: str) -> None:
    """A new last event has the loop read the window again, and no lost one's number is reused."""
    own = "SELECT * FROM events WHERE conversation = ? AND shelved = 0 AND task = '' ORDER BY seq"
    summary = Compacted()
    for row in tx.run(own, conversation):
        with suppress(Unreadable):
            summary = event if isinstance(event := read(row), Compacted) else summary
    record(tx, conversation, summary)


def _regroup(tx: Tx, task: str) -> None:
    """A task is in the window whole or not at all. Otherwise even sound rows do not fold."""
    if task and tx.value("SELECT COUNT(DISTINCT shelved) FROM events WHERE task = ?", task) > 1:
        is_open = tx.one(f"SELECT 1 FROM tasks WHERE id = ? AND {IS_OPEN}", task)
        tx.run("UPDATE events SET shelved = ? WHERE task = ?", int(not is_open), task)


def _see_to_task(rt: Runtime, tx: Tx, fault: Fault) -> None:
    conversation, told = fault.conversation, ""
    task = tx.one("SELECT * FROM tasks WHERE id = ? AND conversation = ?", fault.task, conversation)
    stopped = task and gaps.close(tx, conversation, fault.task)
    if task and (stopped or not task["parent"]):
        told = task["person"]
    if not stopped and (told or not task) and _once(tx, conversation):
        text = "Part of my record of this conversation is damaged, so I may have forgotten something from it."
        outbox.send(tx, Place.parse(conversation), Post(text))
    _tell_an_owner(rt, tx, fault, told)


def _mend_elsewhere(rt: Runtime, tx: Tx) -> list[Fault]:
    for fault in (found := list(faults.elsewhere(tx))):
        row, told = fault.row, ""
        if fault.what == "schedule":
            stored.delete(tx, row["id"])
            _keep(tx, fault, 0)
            told = _see_to_schedule(rt, tx, row)
        else:
            tx.run("DELETE FROM outbox WHERE id = ?", row["id"])
            _keep(tx, fault, row["created"])
            _see_to_message(tx, row)
        _tell_an_owner(rt, tx, fault, told)
    return found


def _see_to_schedule(rt: Runtime, tx: Tx, row: Row) -> str:
    what = visible(clip(str(row["text"]), 200))
    fix = (
        "It is read again from sayso.toml at the next start." if row["configured"] else "Ask me for it again."
    )
    for person in rt.people.with_dms([str(row["person"])]):
        text = f"My record of your schedule {row['id']} is damaged, so it will not run. {fix} It said: {what}"
        outbox.send(tx, outbox.direct(person), Post(text, plain=True))
        return person
    return ""


def _see_to_message(tx: Tx, row: Row) -> None:
    """A card or an answer is made again from the journal. Of anything else, its chat is told."""
    place, slot = Place.parse(row["place"]), row["slot"]
    tx.signal("outbox", row["place"])
    newer = slot and tx.one("SELECT 1 FROM outbox WHERE place = ? AND slot = ?", row["place"], slot)
    if row["refusal"] or newer:
        return
    if id := tx.value("SELECT task FROM cards WHERE id = ?", slot):
        card = (task := replay(tx, id)).card(slot)
        return outbox.show(tx, place, slot, drawing.draw(task, card, place), row["mode"])
    post = Post("A message of mine for this chat was damaged before I could send it.")
    if id := tx.value("SELECT id FROM tasks WHERE id = ?", slot.removeprefix("progress ")):
        if not (ended := (task := replay(tx, id)).ended):
            return
        notes = ("Sent from my record, as the first copy was damaged.", receipts.receipt(tx, task))
        post = Post(ended.text, notes=notes, task=id, answers=tuple(task.messages), outcome=ended.outcome)
    if slot:
        outbox.show(tx, place, slot, post, "last")
    else:
        outbox.send(tx, place, post)


def _keep(tx: Tx, fault: Fault, written: float) -> None:
    tx.insert(
        "set_aside",
        at=time.time(),
        what=fault.what,
        conversation=fault.conversation,
        task=fault.task,
        why=fault.why,
        written=written,
        stored=json.dumps(dict(fault.row), ensure_ascii=False, default=repr),
    )
    audit.record(tx, "", "set aside", str(fault))
    tx.signal("set aside", str(fault))


def _once(tx: Tx, conversation: str) -> bool:
    """Much damage at a time must not flood a chat. A delegated task's conversation is no chat."""
    return ":~" not in conversation and tx.first_time(f"damaged {conversation} {time.time() // 60}")


def _tell_an_owner(rt: Runtime, tx: Tx, fault: Fault, told: str) -> None:
    owners, hour = rt.people.with_dms(rt.people.expand([OWNERS])), time.time() // 3_600
    if not owners or told in owners:
        return
    if any(tx.first_time(f"damage notice {hour} {number}") for number in range(MOST_NOTICES)):
        text = (
            f"I could not read {faults.describe(fault.what, fault.conversation, fault.task)}. "
            "I set it aside, and all else goes on. The damage command lists what was set aside. "
            "If this happens again, have the disk checked."
        )
        outbox.send(tx, outbox.direct(owners[0]), Post(text, plain=True))
