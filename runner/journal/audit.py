"""The audit log: decisions, as the journal has them, among the other deeds that are recorded here."""

import asyncio
import time
from collections.abc import Iterator
from typing import NamedTuple

from ..store import Row, Store, Tx, Unreadable
from . import read
from .events import Decided, Opened, Voted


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
    damaged: list[Unreadable] = []
    found = await _entries(store, damaged)
    if not (damaged and store.mend):
        return found
    for error in damaged:
        await store.mend(error)
    return await _entries(store, [])


async def _entries(store: Store, damaged: list[Unreadable]) -> list[Entry]:
    recorded = await store.read("SELECT at, person, action, detail FROM audit")
    rows = await store.read(
        "SELECT conversation, task, kind, facts, '{}' AS words FROM events"
        " WHERE task IN (SELECT task FROM cards) AND kind IN ('Opened', 'Voted', 'Decided')"
        " ORDER BY task, seq"
    )
    return await asyncio.to_thread(
        lambda: sorted([*map(Entry._make, recorded), *_decisions(rows, damaged)], reverse=True)
    )


def _decisions(rows: list[Row], damaged: list[Unreadable]) -> Iterator[Entry]:
    opened = {}
    for row in rows:
        try:
            event = read(row)
        except Unreadable as error:
            damaged.append(error)
            continue
        if isinstance(event, Opened):
            opened[event.card] = event
            continue
        assert isinstance(event, Voted | Decided)
        if not (card := opened.get(event.card)):
            damaged.append(Unreadable("its card is missing", (row["conversation"], row["task"])))
            continue
        detail = f"{card.tool or card.kind}, card {card.card}, task {card.task}"
        if isinstance(event, Decided):
            grant = f", allowed for the {event.grant}" if event.grant else ""
            yield Entry(event.at, " ".join(person.id for person in event.by), event.choice, detail + grant)
        elif card.terms.quorum > 1:  # otherwise the one vote is the decision
            yield Entry(event.at, event.by.id, "vote", detail)
