"""Facts that outlast a conversation. Every search here is bounded by a scope."""

import asyncio
import json
import re
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated

from pydantic import Field, PositiveInt

from ..approvals.people import People
from ..contracts.channel import Person, Place
from ..contracts.config import Table
from ..contracts.redact import Redactor
from ..contracts.tool import Context, Fact, Result
from ..journal import sources
from ..store import Row, Store, T, Tx
from ..store.queries import memory as sql
from . import passages, search
from .embeddings import Embeddings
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


@dataclass(frozen=True)
class Facts:
    settings: MemorySettings
    store: Store
    people: People
    redact: Redactor
    meaning: Embeddings | None

    async def scope(self, person: Person, place: Place, private: bool) -> Scope:
        if private:
            await self.people.refresh()
        accounts = sorted(self.people.accounts_of(person.id)) if private else ()
        return Scope(person, place.room, tuple(accounts), self.people.is_owner(person))

    def save(
        self,
        tx: Tx,
        scope: str,
        by: Person,
        text: str,
        *,
        replacing: Sequence[Row] = (),
        untrusted_from: Sequence[str] = (),
        expires: float | None = None,
        task: str = "",
        call_id: str | None = None,
    ) -> str:
        """Returns the new fact's id."""
        id, text = tx.new_id("facts"), " ".join(self.redact(text).split())
        tx.insert(
            "facts",
            id=id,
            scope=scope,
            person=by.id,
            name=" ".join(self.redact(by.name).split()),
            text=text,
            outside=json.dumps(list(untrusted_from)),
            created=time.time(),
            expires=expires,
            task=task,
            call_id=call_id,
            terms=search.terms(scope, text),
        )
        if expires:
            _watch_expiry(tx)
        # Copies of a stale fact keep the words that it shares with this one, so they now count as its copies.
        for stale in replacing:
            holders = tx.run(sql.HOLDERS, sources.of_fact(stale["id"]))
            for holder in filter(None, [stale["task"], *(row["task"] for row in holders)]):
                sources.keep(tx, holder, [sources.of_fact(id)])
        delete(tx, [stale["id"] for stale in replacing])
        return id

    async def forget(self, facts: Sequence[Row], meanwhile: Callable[[Tx], T], instead: str = "") -> T:
        """Cut facts out of the tasks that hold copies, but for the words of `instead`, and delete them.

        `meanwhile` runs in the transaction that deletes them, just before, and can undo it by raising.
        """
        removal = await Removal.begin(self.store)
        await removal.reach.from_facts(facts)
        removal.origins = {fact["task"] for fact in facts}
        ids = {fact["id"] for fact in facts}
        scopes = [EVERYONE, *{fact["scope"] for fact in facts}]
        others = await self.store.read(sql.FACTS_IN_SCOPES, json.dumps(scopes))

        def weigh() -> None:
            for fact in facts:
                removal.telltales.add(f"{fact['text']}\n{fact['id']}")
            removal.telltales.spare(f"fact\n{instead}")
            for fact in others:
                name = fact["name"]
                removal.telltales.spare(name if fact["id"] in ids else f"{name}\n{fact['text']}")

        def finish(tx: Tx) -> T:
            removal.finish(tx)
            value = meanwhile(tx)
            delete(tx, ids)
            return value

        await asyncio.to_thread(weigh)
        await removal.sweep()
        return await self.store.transact(finish)

    async def expire(self, key: str) -> None:
        await self.forget(await self.store.read(sql.EXPIRED_FACTS, time.time()), lambda tx: None)
        await self.store.transact(_watch_expiry)

    async def find(self, scopes: Sequence[str], query: str, count: int, patience: float) -> list[Row]:
        """`patience` is how many seconds to wait for the embedding model to load."""
        by_words = await search.find(self.store, "facts", scopes, query, count)
        by_meaning = await self.meaning.find(scopes, query, count, patience) if self.meaning else []
        return merged(current(by_words), current(by_meaning))[:count]

    async def brief(self, text: str, ctx: Context) -> Result | None:
        """The facts that bear on a message, or all where there are few, less those in the window."""
        count = self.settings.recalled
        readable = (await self.scope(ctx.person, Place.parse(ctx.conversation), ctx.private)).readable
        if not (some := await self.store.read(sql.ANY_FACTS, json.dumps(readable), count + 1)):
            return None
        # A fact that was saved after outside text makes writes ask, so it comes only when it matches.
        facts = [] if len(some) > count else [fact for fact in current(some) if not untrusted_from([fact])]
        if len(facts) < len(some):
            facts = merged(await self.find(readable, text, count, 0), facts)
        if not facts:
            return None
        window = await self.store.read(sql.RECALLED_IN_WINDOW, ctx.conversation)
        known = set(re.findall(r"fact (\w+)", " ".join(words for (words,) in window)))
        new = [fact for fact in facts if fact["id"] not in known]
        text = "\n".join(["[From memory]", *(f"- {as_fact(fact)}" for fact in new)])
        shown = tuple(sources.of_fact(fact["id"]) for fact in new)
        return Result(text, untrusted_from(new), sources=shown) if new else None


def delete(tx: Tx, ids: Collection[str]) -> None:
    """With each goes the exchange in which it was saved. Its copies are the caller's: see `Facts.forget`."""
    facts = [fact for id in ids for fact in tx.run(sql.DELETE_FACT, id)]
    for fact in facts:
        holders = tx.run(sql.DELETE_HOLDERS, sources.of_fact(fact["id"]))
        # They may have put it in other words, which erasing its giver must still find.
        for (task,) in holders if fact["task"] and fact["scope"] != EVERYONE else ():
            sources.keep(tx, task, [sources.of_task(fact["task"])])
    passages.hide(tx, {fact["task"] for fact in facts if fact["task"]})
    if facts:
        search.purge(tx, "facts")


def as_fact(row: Row) -> Fact:
    return Fact(row["id"], row["text"], Person(row["person"], row["name"]), row["created"])


def current(facts: Sequence[Row]) -> list[Row]:
    """The timer that deletes an expired fact may not have rung yet."""
    return [fact for fact in facts if not fact["expires"] or fact["expires"] > time.time()]


def untrusted_from(facts: Sequence[Row]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(source for fact in facts for source in json.loads(fact["outside"])))


def merged(first: Sequence[Row], second: Sequence[Row]) -> list[Row]:
    """Two rankings, taking turns."""
    return list({row["id"]: row for pair in zip_longest(first, second) for row in pair if row}.values())


def _watch_expiry(tx: Tx) -> None:
    tx.set_timer(EXPIRY, tx.value(sql.NEXT_EXPIRY))
