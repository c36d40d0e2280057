"""Facts that outlast a conversation. Every query here is bounded by a scope."""

import asyncio
import json
import time
from collections.abc import Collection, Sequence
from typing import Annotated

from pydantic import Field, PositiveInt

from ..contracts.channel import Person
from ..contracts.config import Table
from ..journal import sources
from ..runtime import Runtime
from ..store import Row, Store, Tx, marks
from . import passages, search
from .reach import read_each
from .removal import Removal
from .scopes import EVERYONE, Scope

LONGEST_FACT = 500  # characters
EXPIRY = "facts:expiry"  # the timer


class MemorySettings(Table):
    enabled: bool = True
    recalled: Annotated[int, Field(ge=0, le=50)] = 5  # facts that go into a prompt by themselves
    facts: PositiveInt = 10_000  # the most for one account or channel
    embeddings: str | None = None  # a model
    similarity: Annotated[float, Field(ge=0, le=1)] = 0.3


def save(
    rt: Runtime,
    tx: Tx,
    scope: str,
    by: Person,
    text: str,
    *,
    outside: Sequence[str] = (),
    expires: float | None = None,
    task: str = "",
    call_id: str | None = None,
) -> str:
    """Returns the new fact's id."""
    id, text = tx.new_id("facts"), " ".join(rt.redact(text).split())
    tx.insert(
        "facts",
        id=id,
        scope=scope,
        person=by.id,
        name=" ".join(rt.redact(by.name).split()),
        text=text,
        outside=json.dumps(list(outside)),
        created=time.time(),
        expires=expires,
        task=task,
        call_id=call_id,
        terms=search.terms(scope, text),
    )
    if expires:
        _watch_expiry(tx)
    return id


def changeable(rt: Runtime, tx: Tx, scope: Scope, by: Person, id: str) -> Row | None:
    """The fact, if it belongs to this DM's person or this channel, or is everyone's and an owner asks."""
    scopes = scope.readable if rt.people.is_owner(by) else scope.own
    return tx.one(f"SELECT * FROM facts WHERE id = ? AND scope IN ({marks(scopes)})", id.lower(), *scopes)


def delete(tx: Tx, ids: Collection[str]) -> None:
    """With each goes the exchange in which it was saved. Its copies are the caller's: see `forgetting`."""
    facts = [fact for id in ids for fact in tx.run("DELETE FROM facts WHERE id = ? RETURNING *", id)]
    for fact in facts:
        holders = tx.run("DELETE FROM sources WHERE source = ? RETURNING task", sources.of_fact(fact["id"]))
        # They may have put it in other words, which erasing its giver must still find.
        for (task,) in holders if fact["task"] and fact["scope"] != EVERYONE else ():
            sources.keep(tx, task, [sources.of_task(fact["task"])])
    passages.hide(tx, {fact["task"] for fact in facts if fact["task"]})
    if ids:
        search.purge(tx, "facts")


async def forgetting(store: Store, facts: Sequence[Row], instead: str = "") -> Removal:
    """Cut facts out of what is over. `finish` does the rest, in the transaction that deletes them."""
    removal = await Removal.begin(store)
    await removal.reach.from_facts(facts)
    removal.origins = {fact["task"] for fact in facts}
    ids = {fact["id"] for fact in facts}
    scopes = {EVERYONE, *(fact["scope"] for fact in facts)}
    others = await read_each(store, "SELECT id, name, text FROM facts WHERE scope IN ({})", scopes)

    def weigh() -> None:
        for fact in facts:
            removal.telltales.add(f"{fact['text']}\n{fact['id']}")
        removal.telltales.spare(f"fact\n{instead}")
        for id, name, text in others:
            removal.telltales.spare(name if id in ids else f"{name}\n{text}")

    await asyncio.to_thread(weigh)
    await removal.sweep()
    return removal


def supersede(tx: Tx, stale: Sequence[Row], id: str) -> None:
    """Delete stale facts. Their copies keep what they share with this newer one, and so become its copies."""
    for fact in stale:
        holders = tx.run("SELECT task FROM sources WHERE source = ?", sources.of_fact(fact["id"]))
        for task in filter(None, [fact["task"], *(task for (task,) in holders)]):
            sources.keep(tx, task, [sources.of_fact(id)])
    delete(tx, [fact["id"] for fact in stale])


async def find(store: Store, scopes: Sequence[str], query: str, count: int) -> list[Row]:
    return current(await search.find(store, "facts", scopes, query, count))


async def some(store: Store, scopes: Sequence[str], count: int) -> list[Row]:
    """Any facts of these scopes, without the cost of sorting them all."""
    return await store.read(f"SELECT * FROM facts WHERE scope IN ({marks(scopes)}) LIMIT ?", *scopes, count)


def current(facts: Sequence[Row]) -> list[Row]:
    """The timer that deletes an expired fact may not have rung yet."""
    return [fact for fact in facts if not fact["expires"] or fact["expires"] > time.time()]


def outside(facts: Sequence[Row]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(source for fact in facts for source in json.loads(fact["outside"])))


async def expire(rt: Runtime, key: str) -> None:
    expired = await rt.store.read("SELECT * FROM facts WHERE expires <= ?", time.time())
    copies = await forgetting(rt.store, expired)

    def run(tx: Tx) -> None:
        copies.finish(tx)
        delete(tx, [fact["id"] for fact in expired])
        _watch_expiry(tx)

    await rt.store.transact(run)


def _watch_expiry(tx: Tx) -> None:
    tx.set_timer(EXPIRY, tx.value("SELECT MIN(expires) FROM facts WHERE expires IS NOT NULL"))
