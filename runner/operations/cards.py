"""Cards as plain data, deciding them, and the grants that they give."""

import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..approvals import drawing
from ..approvals.decisions import Decisions
from ..approvals.kinds import PLAIN_ACTIONS
from ..approvals.people import People
from ..contracts.channel import Form, Person, Post
from ..contracts.errors import CannotDo
from ..journal import Journal, audit, replay
from ..journal.tasks import Card, Task
from ..store import Store, Tx
from ..store.queries import cards as queries

BATCH = 20  # conversations read in a transaction, so that replies are not held up


@dataclass(frozen=True)
class CardView:
    """A card as one person finds it. It is drawn only if it is shown, and outside any transaction."""

    task: Task
    card: Card
    theirs: bool  # to decide

    @property
    def post(self) -> Post:
        """Whole, with no platform's limit on its length."""
        return replace(drawing.draw(self.task, self.card), verbatim=drawing.body(self.card))

    @property
    def actions(self) -> list[str]:
        """What a program may name."""
        offered = (button.id.partition(":")[0] for button in self.post.buttons)
        return [action for action in offered if action in PLAIN_ACTIONS]


@dataclass(frozen=True)
class CardDesk:
    store: Store
    people: People
    decisions: Decisions

    async def pending(self, person: Person, id: str | None = None) -> list[CardView]:
        """The open cards that the person may see, those closest to expiry first."""
        conversations = [row[0] for row in await self.store.read(queries.WITH_OPEN_CARDS, id)]
        found = list[CardView]()
        for start in range(0, len(conversations), BATCH):
            found += await self.store.transact(
                partial(self._visible, person, conversations[start : start + BATCH])
            )
        found = [each for each in found if id in (None, each.card.id)]
        return sorted(found, key=lambda each: (each.card.opened.expires, each.card.id))

    def _visible(self, person: Person, conversations: list[str], tx: Tx) -> list[CardView]:
        """To their approvers as things stand now, and to an owner unless it is someone's own affair."""
        found = []
        for j in (Journal(tx, conversation) for conversation in conversations):
            for task, card in [(each, one) for each in j.state.open_tasks for one in each.open_cards]:
                terms, theirs = self.decisions.authority(j, task, card, person)
                if theirs or (self.people.is_owner(person) and not (terms.personal and task.asked.private)):
                    found.append(CardView(task, card, theirs))
        return found

    async def one(self, person: Person, id: str) -> CardView | None:
        """Open or decided. The caller must not show it to just anyone."""

        def find(tx: Tx) -> CardView | None:
            if not (row := tx.one(queries.BY_ID, id)):
                return None
            task = replay(tx, row["task"])
            return self._view(tx, person, task, task.card(id))

        return await self.store.transact(find)

    def of_task(self, tx: Tx, person: Person, task: Task) -> list[CardView]:
        """Its open cards, and those of the tasks that it has delegated to. For other operations."""
        found = [self._view(tx, person, task, card) for card in task.open_cards]
        for (child,) in tx.run(queries.OPEN_CHILDREN, task.id):
            found += self.of_task(tx, person, replay(tx, child))
        return found

    def _view(self, tx: Tx, person: Person, task: Task, card: Card) -> CardView:
        if card.decided:
            return CardView(task, card, False)
        j = Journal(tx, tx.value(queries.CONVERSATION, card.id))
        return CardView(task, card, self.decisions.authority(j, task, card, person)[1])

    async def decide(self, by: Person, id: str, action: str, text: str | None = None) -> str | Form:
        """`approve` and `deny` stand for whatever agrees to or refuses this kind of card."""
        return await self.decisions.decide(by, id, action, text)

    async def grants(self, person: Person) -> list[dict[str, Any]]:
        return list(map(dict, await self.store.read(queries.GRANTS, *self._reach(person))))

    async def revoke(self, by: Person, id: str) -> list[str]:
        def run(tx: Tx) -> list[str]:
            if not (ended := tx.run(queries.REVOKE, *self._reach(by), id)):
                raise CannotDo("There is no such grant.")
            audit.record(tx, by.id, "revoke", id)
            return [id for (id,) in ended]

        return await self.store.transact(run)

    def _reach(self, person: Person) -> tuple[float, int, str]:
        return time.time(), int(self.people.is_owner(person)), person.id
