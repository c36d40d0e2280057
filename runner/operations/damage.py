"""What owners can do about stored records that could not be read."""

from dataclasses import dataclass
from typing import Any

from ..contracts.channel import Person
from ..damage import Mender
from ..journal import audit
from ..store import Tx
from ..store.queries import damage as sql


@dataclass(frozen=True)
class Damage:
    mender: Mender

    async def records(self) -> list[dict[str, Any]]:
        """All that were set aside, newest first, after a look at every row."""
        await self.mender.sweep()
        return [dict(row) for row in await self.mender.store.read(sql.SET_ASIDE)]

    async def clear(self, by: Person) -> int:
        def run(tx: Tx) -> int:
            audit.record(tx, by.id, "damage", "clear")
            return len(tx.run(sql.CLEAR))

        return await self.mender.store.transact(run)
