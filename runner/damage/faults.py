"""Finds the rows that cannot be read. It changes nothing, so `sayso doctor` can use it too."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..delivery import outbox
from ..journal import fold
from ..journal.state import State
from ..schedules import stored
from ..store import Row, Tx, Unreadable
from ..store.queries import damage as sql


@dataclass(frozen=True)
class Fault:
    what: Literal["step", "summary", "message", "schedule"]
    conversation: str
    task: str
    why: str
    row: Row

    def __str__(self) -> str:
        return f"{describe(self.what, self.conversation, self.task)} ({self.why})"


def describe(what: str, conversation: str, task: str) -> str:
    return f"a {what} {f'of task {task} ' if task else ''}in {conversation}"


def examine(tx: Tx) -> Iterator[Fault | None]:
    """The newest tasks first. A sound one gives None, so that the caller can stop in time."""
    yield from in_outbox_or_schedules(tx)
    for conversation, task in tx.run(sql.NEWEST_TRACKS):
        yield in_journal(tx, conversation, task)


def in_journal(tx: Tx, conversation: str, task: str) -> Fault | None:
    """The first fault among a task's events."""
    state = State(conversation)
    for row in rows_of(tx, conversation, task):
        try:
            fold(state, row)
        except Unreadable as error:
            return Fault("step" if task else "summary", conversation, task, error.why, row)
    return None


def rows_of(tx: Tx, conversation: str, task: str) -> list[Row]:
    return tx.run(sql.TASK_EVENTS if task else sql.OWN_EVENTS, conversation, task)


def in_outbox_or_schedules(tx: Tx) -> Iterator[Fault]:
    for (id,) in tx.run(sql.OUTBOX_IDS):  # one at a time, as a row may hold a file
        row = tx.one(sql.OUTBOX_ROW, id)
        if row and (why := _fault(outbox.decode, row["parts"])):
            yield Fault("message", row["place"], "", why, row)
    for row in tx.run(sql.SCHEDULES):
        if why := _fault(stored.checked, row):
            yield Fault("schedule", row["conversation"], "", why, row)


def _fault(read: Callable[[Row], object], stored: Row) -> str | None:
    try:
        read(stored)
    except Unreadable as error:
        return error.why
    return None
