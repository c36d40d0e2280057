"""Moves unreadable rows to `set_aside`. The same transaction ends their tasks and tells people."""

import json
import logging
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ..approvals import admission, drawing, receipts
from ..approvals.people import People
from ..contracts.channel import Place, Post
from ..contracts.config import OWNERS
from ..contracts.text import clip, visible
from ..delivery import outbox
from ..journal import audit, read, record, replay
from ..journal.events import Compacted
from ..memory.reach import batches
from ..schedules import stored
from ..store import MendingStore, Row, Store, Tx, Unreadable
from ..store.queries import damage as sql
from ..store.queries.journal import OPEN, STATUS_OF
from ..store.queries.removal import WINDOW_SUMMARIES
from . import faults, gaps
from .faults import Fault

log = logging.getLogger(__name__)

MOST_NOTICES = 10  # to an owner in an hour

Track = tuple[str, str]  # a conversation, and a task in it


@dataclass(frozen=True)
class Mender:
    plain: Store  # which raises `Unreadable`
    people: People

    def __post_init__(self) -> None:
        self.plain.listen("set aside", partial(log.error, "could not read %s, so it was set aside"))

    @property
    def store(self) -> Store:
        """The one for every other part to use."""
        return MendingStore(self.plain, self.mend)

    async def mend(self, error: Unreadable) -> None:
        await self.people.refresh()
        if error.track:
            await self._mend_tracks([error.track])
        elif not await self.store.transact(partial(_mend_outbox_and_schedules, self.people)):
            await self.sweep()

    async def sweep(self) -> None:
        """Look at every row, even those that nothing has needed lately."""
        await self.store.transact(partial(_mend_outbox_and_schedules, self.people))
        for some in batches(map(tuple, await self.plain.read(sql.TRACKS))):
            await self._mend_tracks(list(some))

    async def _mend_tracks(self, tracks: list[Track]) -> None:
        def run(tx: Tx) -> None:
            found = {(f.conversation, f.task): f for track in tracks for f in _take_out(tx, *track)}
            for track in tracks:
                _regroup(tx, *track)
            for fault in found.values():
                _end_task(self.people, tx, fault)

        while True:
            try:
                return await self.plain.transact(run)
            except Unreadable as error:  # ending one task led to damage in another: mend both together
                if not error.track or error.track in tracks:
                    raise RuntimeError(f"could not mend {error.track}") from error
                tracks.append(error.track)


def _take_out(tx: Tx, conversation: str, id: str) -> list[Fault]:
    found: list[Fault] = []
    while fault := faults.in_journal(tx, conversation, id):
        row, task = fault.row, _task_of(tx, fault)
        if not found:
            _renew_summary(tx, conversation)
        tx.run(sql.DELETE_EVENT, conversation, row["seq"])
        if task:
            fault = Fault("step", conversation, task["id"], fault.why, row)
            gaps.fill(tx, task, row)
        _set_aside(tx, fault, task["created"] if task else tx.value(sql.OLDEST_WORDS, conversation) or 0)
        found.append(fault)
    return found


def _task_of(tx: Tx, fault: Fault) -> Row | None:
    """The row names its task twice, and either name may be what is damaged."""
    names = [fault.task, *re.findall(r'"task":"(\w+)"', str(fault.row["facts"]))[:1]]
    return next(filter(None, (tx.one(sql.TASK_IN, fault.conversation, name) for name in names)), None)


def _renew_summary(tx: Tx, conversation: str) -> None:
    """Append it again, so that the loop rereads the window and a deleted event's number is not reused."""
    summary = Compacted()
    for row in tx.run(WINDOW_SUMMARIES, conversation):
        with suppress(Unreadable):
            summary = event if isinstance(event := read(row), Compacted) else summary
    record(tx, conversation, summary.repeated())


def _regroup(tx: Tx, conversation: str, task: str) -> None:
    """A task is in the window whole or not at all. Otherwise even sound rows do not fold."""
    if task and tx.value(sql.IS_PARTLY_COMPACTED, task):
        tx.run(sql.SET_COMPACTED, conversation, task, tx.value(STATUS_OF, task) not in OPEN)


def _end_task(people: People, tx: Tx, fault: Fault) -> None:
    conversation, told = fault.conversation, ""
    if stranger := admission.stranger_in(conversation):  # their next message raises a new card
        admission.erase(tx, stranger)
    task = tx.one(sql.TASK_IN, conversation, fault.task)
    stopped = task and gaps.close(tx, conversation, fault.task)
    if task and (stopped or not task["parent"]):
        told = task["person"]
    if not stopped and (told or not task) and _may_tell(tx, conversation):
        text = "Part of my record of this conversation is damaged, so I may have forgotten something from it."
        outbox.send(tx, Place.parse(conversation), Post(text))
    _tell_an_owner(people, tx, fault, told)


def _mend_outbox_and_schedules(people: People, tx: Tx) -> list[Fault]:
    for fault in (found := list(faults.in_outbox_or_schedules(tx))):
        row, told = fault.row, ""
        if fault.what == "schedule":
            stored.delete(tx, row["id"])
            _set_aside(tx, fault, 0)
            told = _tell_of_schedule(people, tx, row)
        else:
            tx.run(sql.DELETE_OUTBOX_ROW, row["id"])
            _set_aside(tx, fault, row["created"])
            _replace_message(tx, row)
        _tell_an_owner(people, tx, fault, told)
    return found


def _tell_of_schedule(people: People, tx: Tx, row: Row) -> str:
    what = visible(clip(str(row["text"]), 200))
    fix = (
        "It is read again from sayso.toml at the next start." if row["configured"] else "Ask me for it again."
    )
    for person in people.with_dms([str(row["person"])]):
        text = f"My record of your schedule {row['id']} is damaged, so it will not run. {fix} It said: {what}"
        outbox.send(tx, outbox.direct(person), Post(text, plain=True))
        return person
    return ""


def _replace_message(tx: Tx, row: Row) -> None:
    """A card or an answer is made again from the journal. Of anything else, its chat is told."""
    place, slot = Place.parse(row["place"]), row["slot"]
    tx.signal("outbox", row["place"])
    newer = slot and tx.one(sql.SLOT_IS_QUEUED, row["place"], slot)
    if row["refusal"] or newer:
        return
    if id := tx.value(sql.TASK_OF_CARD, slot):
        card = (task := replay(tx, id)).card(slot)
        return outbox.show(tx, place, slot, drawing.draw(task, card, place), row["mode"])
    post = Post("A message of mine for this chat was damaged before I could send it.")
    if tx.one(STATUS_OF, id := slot.removeprefix("progress ")):
        if not (ended := (task := replay(tx, id)).ended):
            return
        notes = ("Sent from my record, as the first copy was damaged.", receipts.receipt(tx, task))
        post = Post(ended.text, notes=notes, task=id, answers=tuple(task.messages), outcome=ended.outcome)
    if slot:
        outbox.show(tx, place, slot, post, "last")
    else:
        outbox.send(tx, place, post)


def _set_aside(tx: Tx, fault: Fault, written: float) -> None:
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


def _may_tell(tx: Tx, conversation: str) -> bool:
    """Much damage at a time must not flood a chat. A delegated task's conversation is no chat."""
    return ":~" not in conversation and tx.first_time(f"damaged {conversation} {time.time() // 60}")


def _tell_an_owner(people: People, tx: Tx, fault: Fault, told: str) -> None:
    owners, hour = people.with_dms(people.expand([OWNERS])), time.time() // 3_600
    if not owners or told in owners:
        return
    if any(tx.first_time(f"damage notice {hour} {number}") for number in range(MOST_NOTICES)):
        text = (
            f"I could not read {faults.describe(fault.what, fault.conversation, fault.task)}. "
            "I set it aside, and all else goes on. The damage command lists what was set aside. "
            "If this happens again, have the disk checked."
        )
        outbox.send(tx, outbox.direct(owners[0]), Post(text, plain=True))
