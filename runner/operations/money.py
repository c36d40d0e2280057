"""What was spent, and the caps on it."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from ..approvals import holds
from ..approvals.budget import Cap, Ledger, spent_today
from ..store import Store, Tx
from ..store.queries import money as sql
from .deed import Deed

CAPS: dict[str, Cap] = {"task": "task_usd", "person": "person_daily_usd", "daily": "daily_usd"}


@dataclass(frozen=True)
class MoneyOperations:
    store: Store
    ledger: Ledger

    async def costs(self, by: str, days: int) -> list[dict[str, Any]]:
        """Cost per accepted task is what the rated tasks cost, over those of them that got a thumb up."""
        first = date.fromisoformat(self.ledger.today()) - timedelta(days - 1)
        return [
            dict(row, usd_per_accepted=row["usd_per_accepted"] / row["accepted"] if row["accepted"] else None)
            for row in await self.store.read(sql.COSTS_SINCE[by], first.isoformat())
        ]

    async def set_cap(self, deed: Deed, cap: Cap, amount: str | None, today_only: bool) -> None:
        def run(tx: Tx) -> None:
            self.ledger.set_cap(tx, cap, amount, today_only)
            holds.look_again(tx)
            deed.record(tx)

        await self.store.transact(run)

    async def caps(self) -> list[dict[str, Any]]:
        def described(tx: Tx, name: str, cap: Cap) -> dict[str, Any]:
            today_only = bool(self.ledger.cap_for_today(tx, cap))
            set_by = "command" if today_only or tx.note("cap", cap) else "settings"
            return {"id": name, "usd": self.ledger.cap(tx, cap), "set_by": set_by, "today_only": today_only}

        return await self.store.transact(lambda tx: [described(tx, name, cap) for name, cap in CAPS.items()])

    async def spent_today(self) -> float:
        return await self.store.transact(lambda tx: spent_today(tx, self.ledger.today()))
