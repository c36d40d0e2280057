"""What people do with remembered facts, and with the links between their accounts."""

import json
from dataclasses import dataclass
from typing import Any

from ..contracts.channel import Person, Place
from ..contracts.errors import CannotDo
from ..memory.facts import LONGEST_FACT, Facts, current
from ..memory.links import Links
from ..memory.scopes import EVERYONE, Scope
from ..store import Row, Tx
from ..store.queries import memory as sql


@dataclass(frozen=True)
class MemoryOperations:
    _facts: Facts
    links: Links

    async def visible(self, by: Person, place: Place, private: bool) -> list[dict[str, Any]]:
        """Newest first. A DM also shows what its person has said in channels."""
        store, scope = self._facts.store, await self._facts.scope(by, place, private)
        rows = await store.read(sql.FACTS_IN_SCOPES, json.dumps(scope.readable))
        rows += await store.read(sql.FACTS_GIVEN_BY, json.dumps(scope.accounts))
        facts = {row["number"]: row for row in current(rows)}
        return [
            dict(row, outside=json.loads(row["outside"]), own=row["scope"] in scope.own)
            for _, row in sorted(facts.items(), reverse=True)
        ]

    async def forget(self, by: Person, place: Place, private: bool, id: str) -> None:
        scope = await self._facts.scope(by, place, private)
        fact = await self._facts.store.transact(lambda tx: _changeable(tx, scope, id))
        await self._facts.forget([fact], lambda tx: None)

    async def forget_all(self, by: Person, place: Place, private: bool) -> int:
        """What they gave: from a DM wherever they said it, and from a channel only there."""
        scope = await self._facts.scope(by, place, private)
        rows = await self._facts.store.read(sql.FACTS_GIVEN_BY, json.dumps(scope.accounts or [by.id]))
        given = [row for row in rows if row["scope"] != EVERYONE and (private or row["scope"] in scope.own)]
        return await self._facts.forget(given, lambda tx: len(given))

    async def correct(self, by: Person, place: Place, private: bool, id: str, text: str) -> str:
        """Returns the new fact's id."""
        scope = await self._facts.scope(by, place, private)
        stale = await self._facts.store.transact(lambda tx: _changeable(tx, scope, id))
        if len(text) > LONGEST_FACT:
            raise CannotDo(f"A fact takes at most {LONGEST_FACT} characters.")
        where = scope.saves_to if stale["scope"] in scope.own else stale["scope"]

        def save(tx: Tx) -> str:
            _changeable(tx, scope, id)  # someone else may have come first
            return self._facts.save(tx, where, by, text, replacing=[stale], expires=stale["expires"])

        return await self._facts.forget([stale], save, instead=text)


def _changeable(tx: Tx, scope: Scope, id: str) -> Row:
    """From their DM, a person can also change what they said in a channel."""
    fact = tx.one(sql.FACT, id)
    theirs = fact and fact["person"] in scope.accounts and fact["scope"] != EVERYONE
    if theirs or (fact and fact["scope"] in scope.changeable):
        return fact
    raise CannotDo("There is no such fact that you can change here.")
