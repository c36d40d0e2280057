"""`ctx.memory`: as much of memory as one call's requester may use."""

import time
from dataclasses import dataclass
from functools import partial

from ..contracts.tool import Fact, Saved, ToolError
from ..core.contexts import Caller
from ..journal import sources
from ..store import Row, Tx
from ..store.queries import memory as sql
from . import passages, search
from .facts import LONGEST_FACT, Facts, as_fact, current, merged, untrusted_from
from .scopes import EVERYONE, Scope

FACTS, EXCHANGES, SIMILAR = 10, 4, 3  # the most that are returned
MODEL_PATIENCE = 10  # seconds
MOST_DAYS = 36_500
DAY = 86_400


@dataclass(frozen=True, repr=False)
class CallersMemory:
    _facts: Facts
    _caller: Caller

    async def remember(self, text: str, replaces: str = "", days: float = 0, everyone: bool = False) -> Saved:
        facts, caller, key = self._facts, self._caller, self._caller.next_key("remember")
        scope, text = await self._scope(), " ".join(text.split())
        if not 0 < len(text) <= LONGEST_FACT:
            raise ToolError(f"A fact takes 1 to {LONGEST_FACT} characters. Put longer text in a file.")
        if not 0 <= days <= MOST_DAYS:
            raise ToolError(f"A fact can be kept for 0 to {MOST_DAYS:,} days, where 0 means for good.")
        if everyone and not scope.is_owner:
            raise ToolError("Only owners can save a fact for everyone.")
        where, most = EVERYONE if everyone else scope.saves_to, facts.settings.facts

        def superseded(tx: Tx) -> list[Row]:
            if tx.one(sql.FACT_OF_CALL, key):
                return []
            stale = [_changeable(scope, replaces, tx)] if replaces else []
            if stale and stale[0]["scope"] == EVERYONE and not everyone:
                raise ToolError("That fact is everyone's. Set everyone to replace it.")
            stale = merged(stale, tx.run(sql.SAME_FACTS, where, text))
            if tx.value(sql.COUNT_FACTS, where) - sum(fact["scope"] == where for fact in stale) >= most:
                raise ToolError(f"Memory here is at its limit of {most:,} facts. Forget some.")
            return stale

        def save(tx: Tx) -> str:
            return tx.value(sql.FACT_OF_CALL, key) or facts.save(
                *(tx, where, scope.person, text),
                replacing=superseded(tx),
                untrusted_from=caller.untrusted_from,
                expires=time.time() + days * DAY if days else None,
                task=caller.task.id,
                call_id=key,
            )

        if replaces:
            stale = await facts.store.transact(superseded)
            caller.sources -= {sources.of_fact(fact["id"]) for fact in stale}
            return Saved(await facts.forget(stale, save, instead=text), [])
        id = await facts.store.transact(save)
        found = await search.find(facts.store, "facts", [where] if everyone else scope.own, text, SIMILAR + 1)
        similar = [row for row in current(found) if row["id"] != id and not untrusted_from([row])]
        return Saved(id, self._handed_over(similar[:SIMILAR]))

    async def facts(self, query: str) -> list[Fact]:
        readable = (await self._scope()).readable
        return self._handed_over(await self._facts.find(readable, query, FACTS, MODEL_PATIENCE))

    async def exchanges(self, query: str) -> list[str]:
        scope, conversation = await self._scope(), str(self._caller.task.place)
        found = await passages.find(self._facts.store, scope, conversation, query, EXCHANGES)
        for each in found:
            self._caller.has_read(each.sources, each.untrusted_from)
        return [each.text for each in found]

    async def forget(self, id: str) -> None:
        store, done = self._facts.store, f"forgot {self._caller.next_key('forget')}"
        scope = await self._scope()
        if await store.read(sql.SEEN, done):
            return
        fact = await store.transact(partial(_changeable, scope, id))

        def note(tx: Tx) -> None:
            tx.first_time(done)
            passages.hide(tx, [self._caller.task.id])  # the request to forget may well repeat the fact

        await self._facts.forget([fact], note)
        self._caller.sources.discard(sources.of_fact(fact["id"]))

    async def _scope(self) -> Scope:
        if not self._facts.settings.enabled:
            raise ToolError("Memory is turned off here.")
        asked = self._caller.task.asked
        return await self._facts.scope(asked.person, asked.place, asked.private)

    def _handed_over(self, rows: list[Row]) -> list[Fact]:
        self._caller.has_read((sources.of_fact(row["id"]) for row in rows), untrusted_from(rows))
        return list(map(as_fact, rows))


def _changeable(scope: Scope, id: str, tx: Tx) -> Row:
    fact = tx.one(sql.FACT, id.removeprefix("fact").strip().lower())
    if fact and fact["scope"] in scope.changeable:
        return fact
    raise ToolError(f"There is no fact {id!r} that this person can change here. recall shows the ids.")
