"""The audit log: decisions, as the journal has them, among the other acts that are recorded here."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ..store import Row, Store, Tx, Unreadable
from ..store.queries import journal as sql
from .events import Decided, Opened, Voted
from .storage import read, replay


class Entry(NamedTuple):
    at: float
    person: str
    action: str
    detail: str


def record(tx: Tx, person: str, action: str, detail: str) -> None:
    """`person` is an id. The log outlasts erasure, so `detail` must quote no conversation."""
    tx.insert("audit", at=time.time(), person=person, action=action, detail=detail)


async def entries(store: Store) -> list[Entry]:
    """Newest first."""
    damaged = set[str]()  # tasks
    found = await _entries(store, damaged)
    for task in damaged:  # the store mends what a transaction cannot read
        await store.transact(partial(replay, task=task))
    return await _entries(store, set()) if damaged else found


async def _entries(store: Store, damaged: set[str]) -> list[Entry]:
    recorded, rows = await store.read(sql.AUDIT_ENTRIES), await store.read(sql.CARD_EVENTS)
    return await asyncio.to_thread(
        lambda: sorted([*map(Entry._make, recorded), *_decisions(rows, damaged)], reverse=True)
    )


def _decisions(rows: list[Row], damaged: set[str]) -> Iterator[Entry]:
    opened = {}
    for row in rows:
        try:
            event = read(row)
        except Unreadable:
            damaged.add(row["task"])
            continue
        if isinstance(event, Opened):
            opened[event.card] = event
            continue
        assert isinstance(event, Voted | Decided)
        if not (card := opened.get(event.card)):
            damaged.add(row["task"])
            continue
        about = card.tool if card.tool and card.kind != "step" else card.kind  # a step's title is words
        detail = f"{about}, card {card.card}, task {card.task}"
        if isinstance(event, Decided):
            grant = f", allowed for the {event.grant}" if event.grant else ""
            yield Entry(event.at, " ".join(person.id for person in event.by), event.choice, detail + grant)
        elif card.terms.quorum > 1:  # otherwise the one vote is the decision
            yield Entry(event.at, event.by.id, "vote", detail)
