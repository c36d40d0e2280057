"""The audit log: decisions, as the journal has them, among the other deeds that are recorded here."""

import asyncio
import json
import time
from collections.abc import Iterator
from typing import NamedTuple

from ..store import Row, Store, Tx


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
    recorded = await store.read("SELECT at, person, action, detail FROM audit")
    events = await store.read(
        "SELECT kind, facts FROM events WHERE task IN (SELECT task FROM cards)"
        " AND kind IN ('Opened', 'Voted', 'Decided') ORDER BY task, seq"
    )
    return await asyncio.to_thread(
        lambda: sorted([*map(Entry._make, recorded), *_decisions(events)], reverse=True)
    )


def _decisions(events: list[Row]) -> Iterator[Entry]:
    opened = {}
    for kind, stored in events:
        facts = json.loads(stored)
        if kind == "Opened":
            opened[facts["card"]] = facts
            continue
        card = opened[facts["card"]]
        detail = f"{card['tool'] or card['kind']}, card {card['card']}, task {card['task']}"
        if kind == "Decided":
            grant = f", allowed for the {facts['grant']}" if facts["grant"] else ""
            people = " ".join(person["id"] for person in facts["by"])
            yield Entry(facts["at"], people, facts["choice"], detail + grant)
        elif card["terms"]["quorum"] > 1:  # otherwise the one vote is the decision
            yield Entry(facts["at"], facts["by"]["id"], "vote", detail)
