"""Facts that outlast a conversation. Every query here is bounded by a scope."""

import json
import time
from collections.abc import Collection, Sequence
from typing import Annotated

from pydantic import Field, PositiveInt

from ..channel import Person
from ..config import Table
from ..runtime import Runtime
from ..store import Row, Store, Tx, marks
from . import passages, search
from .scopes import Scope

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
    """With each goes the exchange in which it was saved, or recall would find it there."""
    tasks = [tx.value("DELETE FROM facts WHERE id = ? RETURNING task", id) for id in ids]
    passages.hide(tx, set(filter(None, tasks)))
    if ids:
        search.purge(tx, "facts")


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
    def run(tx: Tx) -> None:
        delete(tx, [id for (id,) in tx.run("SELECT id FROM facts WHERE expires <= ?", time.time())])
        _watch_expiry(tx)

    await rt.store.transact(run)


def _watch_expiry(tx: Tx) -> None:
    tx.set_timer(EXPIRY, tx.value("SELECT MIN(expires) FROM facts WHERE expires IS NOT NULL"))


def erase(tx: Tx, person: str) -> int:
    """Delete an account's links, and the facts that it gave in any scope. Returns how many facts."""
    facts = [id for (id,) in tx.run("SELECT id FROM facts WHERE person = ?", person)]
    delete(tx, facts)
    forget_tasks(tx, [id for (id,) in tx.run("SELECT id FROM tasks WHERE person = ?", person)])
    return len(facts)


def forget_tasks(tx: Tx, task_ids: Collection[str]) -> None:
    """Take tasks whose words were erased out of the search index. Facts that they saved are kept."""
    passages.drop(tx, task_ids)
