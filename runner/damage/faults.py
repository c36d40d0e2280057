"""Finds the rows that cannot be read. It changes nothing, so `sayso doctor` can use it too."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..delivery import outbox
from ..journal import fold
from ..journal.state import State
from ..schedules import stored
from ..store import Row, Tx, Unreadable

TRACKS = "SELECT DISTINCT conversation, task FROM events"  # the task is empty for a conversation's summaries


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
    yield from elsewhere(tx)
    for conversation, task in tx.run(
        f"SELECT track.* FROM ({TRACKS}) AS track LEFT JOIN tasks ON id = task"
        " ORDER BY created DESC NULLS FIRST"
    ):
        yield in_journal(tx, conversation, task)


def in_journal(tx: Tx, conversation: str, task: str) -> Fault | None:
    """A task's first."""
    state = State(conversation)
    for row in rows_of(tx, conversation, task):
        try:
            fold(state, row)
        except Unreadable as error:
            return Fault("step" if task else "summary", conversation, task, error.why, row)
    return None


def rows_of(tx: Tx, conversation: str, task: str) -> list[Row]:
    by = "INDEXED BY events_by_task" if task else ""
    return tx.run(
        f"SELECT * FROM events {by} WHERE task = ? AND conversation = ? ORDER BY seq", task, conversation
    )


def elsewhere(tx: Tx) -> Iterator[Fault]:
    for (id,) in tx.run("SELECT id FROM outbox"):  # one at a time, as a row may hold a file
        row = tx.one("SELECT * FROM outbox WHERE id = ?", id)
        if row and (why := _fault(outbox.decode, row["parts"])):
            yield Fault("message", row["place"], "", why, row)
    for row in tx.run("SELECT * FROM schedules"):
        if why := _fault(stored.checked, row):
            yield Fault("schedule", row["conversation"], "", why, row)


def _fault(read: Callable[[Row], object], stored: Row) -> str | None:
    try:
        read(stored)
    except Unreadable as error:
        return error.why
    return None
