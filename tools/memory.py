"""`remember`, `recall` and `forget`, and the facts that go into a prompt by themselves."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import zip_longest
from typing import Annotated

from pydantic import Field

from .. import memory
from ..contracts.tool import Context, Result, Tool, ToolError, tool
from ..journal import sources
from ..runtime import Runtime
from ..store import Row, Tx
from . import LONGEST_FACT, MemorySettings, passages, scopes
from .embeddings import Embeddings
from .scopes import EVERYONE

FACTS, EXCHANGES, SIMILAR = 10, 4, 3  # the most that a call returns
MODEL_PATIENCE = 10  # seconds that `recall` waits for the embedding model to load
DAY = 86_400


def memory_tools(rt: Runtime, settings: MemorySettings) -> list[Tool]:
    rt.hooks.jobs["facts"] = partial(memory.expire, rt)
    if not settings.enabled:
        return []
    model = settings.embeddings
    meaning = Embeddings(rt.store, model, settings.similarity, rt.home.root / "embeddings") if model else None
    own = _Memory(rt, settings, meaning)
    if settings.recalled:
        rt.hooks.recall = own.brief
    return [
        tool(own.remember, own_space="run", idempotent=True),
        tool(own.recall, risk="read"),
        tool(own.forget, own_space="run", idempotent=True, deferred=True),
    ]


@dataclass(frozen=True)
class _Memory:
    rt: Runtime
    settings: MemorySettings
    meaning: Embeddings | None

    async def remember(
        self,
        fact: str,
        ctx: Context,
        replaces: str = "",
        days: Annotated[float, Field(ge=0, le=36_500)] = 0,
        everyone: bool = False,
    ) -> Result:
        """Save one lasting fact for this person or channel. replaces: a stale fact's id. days: until it \
expires. everyone: owners only."""
        rt, text = self.rt, " ".join(fact.split())
        if not 0 < len(text) <= LONGEST_FACT:
            raise ToolError(f"A fact takes 1 to {LONGEST_FACT} characters. Put longer text in a file.")
        if everyone and not rt.people.is_owner(ctx.person):
            raise ToolError("Only owners can save a fact for everyone.")
        scope = await scopes.of_call(rt, ctx)
        where = EVERYONE if everyone else scope.saves_to

        def saved(tx: Tx) -> str | None:
            id: str | None = tx.value("SELECT id FROM facts WHERE call_id = ?", ctx.call_id)
            return id

        def superseded(tx: Tx) -> list[Row]:
            stale = [self._changeable(tx, scope, ctx, replaces)] if replaces else []
            if stale and stale[0]["scope"] == EVERYONE and not everyone:
                raise ToolError("That fact is everyone's. Set everyone to replace it.")
            stale = _merged(stale, tx.run("SELECT * FROM facts WHERE scope = ? AND text = ?", where, text))
            count = tx.value("SELECT COUNT(*) FROM facts WHERE scope = ?", where)
            if count - sum(fact["scope"] == where for fact in stale) >= self.settings.facts:
                raise ToolError(f"Memory here is at its limit of {self.settings.facts:,} facts. Forget some.")
            return stale

        copies = None
        if replaces and (stale := await rt.store.transact(lambda tx: [] if saved(tx) else superseded(tx))):
            copies = await memory.forgetting(rt.store, stale, instead=text)

        def run(tx: Tx) -> str:
            if id := saved(tx):
                return id
            stale, expires = superseded(tx), time.time() + days * DAY if days else None
            if copies:
                copies.finish(tx)
            origin = partial(memory.save, outside=ctx._host.outside, task=ctx.task_id, call_id=ctx.call_id)
            id = origin(rt, tx, where, ctx.person, text, expires=expires)
            memory.supersede(tx, stale, id)
            return id

        id = await rt.store.transact(run)
        found = await memory.find(rt.store, [where] if everyone else scope.own, text, SIMILAR + 1)
        similar = [row for row in found if row["id"] != id and not memory.outside([row])][:SIMILAR]
        hint = f" If one of these is now wrong, call again with replaces.\n{_lines(similar)}"
        if replaces or not similar:
            return Result(f"Saved as fact {id}.")
        return Result(f"Saved as fact {id}.{hint}", sources=_sources(similar))

    async def recall(self, query: str, ctx: Context) -> Result:
        """Search saved facts and earlier conversation, by keywords."""
        scope = await scopes.of_call(self.rt, ctx)
        facts = await self._find(scope.readable, query, FACTS, MODEL_PATIENCE)
        earlier = await passages.find(self.rt.store, scope, ctx.conversation, query, EXCHANGES)
        lines = [_lines(facts), *(["Earlier conversation:"] if earlier else []), *(e.text for e in earlier)]
        outside = (*memory.outside(facts), *(source for each in earlier for source in each.outside))
        shown = (*_sources(facts), *(source for each in earlier for source in each.sources))
        text = "\n".join(lines).strip() or "Nothing matches."
        return Result(text, tuple(dict.fromkeys(outside)), sources=shown)

    async def forget(self, id: str, ctx: Context) -> str:
        """Delete a saved fact from memory, by the id that recall shows."""
        store, scope, done = self.rt.store, await scopes.of_call(self.rt, ctx), f"forgot {ctx.call_id}"
        if await store.read("SELECT 1 FROM seen WHERE key = ?", done):
            return "Forgotten."
        fact = await store.transact(lambda tx: self._changeable(tx, scope, ctx, id))
        copies = await memory.forgetting(store, [fact])

        def run(tx: Tx) -> None:
            tx.first_time(done)
            copies.finish(tx)
            memory.delete(tx, [fact["id"]])
            passages.hide(tx, [ctx.task_id])  # the request to forget may well repeat the fact

        await store.transact(run)
        return "Forgotten."

    async def brief(self, text: str, ctx: Context) -> Result | None:
        """The facts that bear on a message, or all where there are few, less those in the window."""
        store, count = self.rt.store, self.settings.recalled
        readable = (await scopes.of_call(self.rt, ctx)).readable
        if not (some := await memory.some(store, readable, count + 1)):
            return None
        # A marked fact makes writes ask, so it comes only when it matches.
        facts = [] if len(some) > count else [f for f in memory.current(some) if not memory.outside([f])]
        if len(facts) < len(some):
            facts = _merged(await self._find(readable, text, count, 0), facts)
        if not facts:
            return None
        notes = await store.read(
            "SELECT words FROM events WHERE conversation = ? AND shelved = 0 AND kind = 'Noted'"
            " AND facts LIKE '%\"recalled\"%'",
            ctx.conversation,
        )
        window = [
            *(words for (words,) in notes),
            *ctx._host.results("remember"),
            *ctx._host.results("recall"),
        ]
        known = set(re.findall(r"fact (\w+)", " ".join(window)))
        new = [fact for fact in facts if fact["id"] not in known]
        text = f"[From memory]\n{_lines(new)}"
        return Result(text, memory.outside(new), sources=_sources(new)) if new else None

    async def _find(self, readable: Sequence[str], query: str, count: int, patience: float) -> list[Row]:
        by_words = await memory.find(self.rt.store, readable, query, count)
        by_meaning = await self.meaning.find(readable, query, count, patience) if self.meaning else []
        return _merged(by_words, memory.current(by_meaning))[:count]

    def _changeable(self, tx: Tx, scope: scopes.Scope, ctx: Context, id: str) -> Row:
        if fact := memory.changeable(self.rt, tx, scope, ctx.person, id.removeprefix("fact").strip()):
            return fact
        raise ToolError(f"There is no fact {id!r} that this person can change here. recall shows the ids.")


def _merged(first: Sequence[Row], second: Sequence[Row]) -> list[Row]:
    """Two rankings, taking turns."""
    return list({row["id"]: row for pair in zip_longest(first, second) for row in pair if row}.values())


def _sources(facts: Sequence[Row]) -> tuple[str, ...]:
    return tuple(sources.of_fact(fact["id"]) for fact in facts)


def _lines(facts: Sequence[Row]) -> str:
    return "\n".join(
        f"- {fact['text']} (fact {fact['id']}, {fact['name'] or fact['person']},"
        f" {datetime.fromtimestamp(fact['created'], UTC).date()})"
        for fact in facts
    )
