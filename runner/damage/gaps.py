"""Closes the gap that a lost event leaves, so that the task's other events still fold, and ends the task."""

from contextlib import suppress

from ..approvals import budget, endings
from ..contracts.channel import Person, Place
from ..contracts.model import Call, Usage
from ..journal import Journal, journal_of, read
from ..journal.events import Asked, Compacted, Ended, Event, Opened, Replied, Reported, Terms, encode
from ..journal.tasks import Task
from ..store import Row, Tx, Unreadable
from ..store.queries import damage as sql
from ..store.queries.cards import OPEN_CHILDREN
from ..store.queries.journal import OPEN, STATUS_OF, TASK
from .faults import rows_of

STOPPED = (
    "Part of my record of this task is damaged, so I stopped it rather than risk doing something twice. "
    "Check what was already done, then ask again."
)


def fill(tx: Tx, task: Row, lost: Row) -> None:
    """Put a wordless event in the lost one's place, if later events need it. None of them permits a call."""
    before, after = list[Event](), list[Event]()
    for row in rows_of(tx, task["conversation"], task["id"]):
        with suppress(Unreadable):
            (before if row["seq"] < lost["seq"] else after).append(read(row))
    event = (_card(tx, before, after) or _reply(before, after)) if before else _request(tx, task)
    if event and not (isinstance(event, Asked) and any(isinstance(each, Asked) for each in after)):
        kind, facts, words = encode(event)
        place = {name: lost[name] for name in ("conversation", "seq", "shelved")}
        tx.insert("events", task=task["id"], kind=kind, facts=facts, words=words, **place)


def _request(tx: Tx, task: Row) -> Asked:
    lineage, root = list[str](), task
    while root["parent"]:
        lineage.insert(0, root["parent"])
        root = tx.one(TASK, root["parent"])
    return Asked(
        task=task["id"],
        at=task["created"],
        person=Person(task["person"], task["name"]),
        place=Place.parse(root["conversation"]),
        message="",
        private=bool(task["private"]),
        clock="",
        lineage=tuple(lineage),
    )


def _card(tx: Tx, before: list[Event], after: list[Event]) -> Opened | None:
    known = {event.card for event in before + after if isinstance(event, Opened)}
    lost = ((id, at) for id, at, _ in tx.run(sql.CARDS_OF, before[0].task) if id not in known)
    id, at = next(lost, (None, 0))
    if not id or any(isinstance(event, Opened) and event.at < at for event in after):
        return None
    return Opened(
        task=before[0].task,
        at=at,
        card=id,
        kind="step",
        tool="(damaged record)",
        terms=Terms(approvers=()),
        expires=at,
        copies=tuple(Place.parse(place) for (place,) in tx.run(sql.PLACES_SHOWN, id)),
    )


def _reply(before: list[Event], after: list[Event]) -> Replied | None:
    """With the calls that later events speak of, and that no reply has made."""
    task, made = before[0].task, sum(len(event.calls) for event in before if isinstance(event, Replied))
    tools: dict[str, str] = {}
    for event in after:
        if isinstance(event, Replied):
            break
        tools.setdefault(getattr(event, "call", ""), getattr(event, "tool", ""))
    calls: list[Call] = []
    while (id := f"{task}-{made + len(calls) + 1}") in tools:
        calls.append(Call(tools[id], id=id))
    return Replied(task=task, at=before[-1].at, usage=Usage(), usd=0, calls=tuple(calls)) if calls else None


def close(tx: Tx, conversation: str, id: str) -> bool:
    """End a task that has lost an event, and keep it from the model. Returns whether one was under way."""
    tx.run(sql.SET_COMPACTED, conversation, id, 0)
    j, status = Journal(tx, conversation), tx.value(STATUS_OF, id)
    task = j.state.tasks[id]
    # The damaged message may have joined a running task to take something back, so that task stops.
    led = [t for t in j.state.open_tasks if t.id in task.behind and t.person.id == task.person.id]
    stopped = [task] if status in OPEN else led if status == "joined" else []
    for each in stopped:
        _stop(j, each)
    if not task.over:
        j.append(Ended(task=id, outcome="failed" if status == "joined" else status))
    gone = {id, *(each.id for each in stopped)}
    gone |= {other.id for other in j.state.tasks.values() if other.joined in gone}
    j.compact(gone, (j.state.compacted or Compacted()).repeated(), j.state.seq)
    tx.wake(conversation)
    if stopped and task.asked.parent:  # or its model might hand out the same work again
        theirs = journal_of(tx, task.root)
        endings.end(theirs, theirs.state.tasks[task.root], "failed", STOPPED)
    return bool(stopped)


def _stop(j: Journal, task: Task) -> None:
    """The journal may have lost a decision or a report, so go by the tables of cards and tasks."""
    tx = j.tx
    undecided = {id for id, _, verdict in tx.run(sql.CARDS_OF, task.id) if verdict is None}
    children = [id for (id,) in tx.run(OPEN_CHILDREN, task.id)]
    task.cards = [card for card in task.cards if card.decided or card.id in undecided]
    held = task.unfinished if any(card.opened.kind == "call" for card in task.open_cards) else []
    for action in task.actions:
        for child, report in action.children.items():
            action.children[child] = report or Reported(child=child, role="", outcome="stopped")
        if not action.result and action not in held:
            endings.finish(j, task, action, "unknown", "The record of this call is damaged. It may have run.")
    for (charge,) in tx.run(sql.RESERVED_CHARGES, task.id):
        budget.write_off(tx, charge)
    endings.end(j, task, "failed", STOPPED)
    for child in children:
        theirs = journal_of(tx, child)
        endings.end(theirs, theirs.state.tasks[child], "stopped", "Stopped with the task that delegated it.")
