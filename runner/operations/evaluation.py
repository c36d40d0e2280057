"""What an evaluation needs to play a case and score it. It has the home to itself."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ..approvals.cards import Cards
from ..approvals.decisions import Decisions
from ..contracts.channel import Person
from ..contracts.errors import CannotDo
from ..contracts.redact import Redactor
from ..contracts.tool import Context
from ..core.completion import Judge
from ..core.contexts import Contexts
from ..journal import replay
from ..journal.tasks import Card, Task
from ..models.prices import Prices
from ..store import Store, Tx
from ..store.home import Home
from ..store.queries import records as sql


class Charge(NamedTuple):
    model: str | None
    tokens: int
    usd: float


@dataclass(frozen=True)
class Evaluation:
    home: Home
    store: Store
    redact: Redactor
    prices: Prices
    cards: Cards
    decisions: Decisions
    contexts: Contexts
    judge: Judge

    def on_change(self, listener: Callable[[], object]) -> None:
        self.store.listen("event", lambda _: listener())

    async def look(self) -> tuple[Card | None, set[str], bool]:
        """The oldest open card, the approvers who have yet to vote on it, and whether any task is open."""

        def run(tx: Tx) -> tuple[Card | None, set[str], bool]:
            if not (row := tx.one(sql.OLDEST_OPEN_CARD)):
                return None, set(), bool(tx.one(sql.ANY_OPEN_TASK))
            card = (task := replay(tx, row["task"])).card(row["id"])
            return card, self.cards.approvers(task, card.opened.terms) - {v.id for v in card.votes}, True

        return await self.store.transact(run)

    async def stop_all(self, by: Person, tasks: Sequence[str]) -> None:
        """In one transaction, so that none starts when the one ahead of it ends."""

        def run(tx: Tx) -> None:
            for task in tasks:
                with suppress(CannotDo):
                    self.decisions.stop(tx, by, task)

        await self.store.transact(run)

    async def charges(self) -> list[Charge]:
        """Oldest first."""
        return [Charge(*row) for row in await self.store.read(sql.CHARGES)]

    async def set_task_limit(self, usd: float) -> None:
        await self.store.transact(lambda tx: tx.set_note("cap", "task_usd", str(usd)))

    def context(self, task: Task, call: str, tool: str) -> Context:
        """For running a tool after the task, outside its journal."""
        return self.contexts.of(task, call, tool)
