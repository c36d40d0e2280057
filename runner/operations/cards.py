"""Cards as plain data, deciding them, and the grants that they give."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..approvals import drawing
from ..approvals.decisions import Decisions
from ..approvals.kinds import PLAIN_ACTIONS
from ..approvals.people import People
from ..contracts.channel import Button, Form, Person
from ..contracts.errors import CannotDo
from ..contracts.model import Model
from ..journal import Journal, audit, replay
from ..journal.events import Opened
from ..journal.tasks import Card, Task
from ..store import Store, Tx
from ..store.queries import cards as queries

BATCH = 20  # conversations read in a transaction, so that replies are not held up


@dataclass(frozen=True)
class CardView:
    """A card, whole, as one person finds it."""

    opened: Opened  # what it asks, of whom and until when
    task: str  # the one that a person asked for
    person: Person
    title: str
    body: str
    notes: tuple[str, ...]
    buttons: tuple[Button, ...]
    actions: list[str]  # what a program may name
    votes: list[str]
    decision: str | None
    theirs: bool  # to decide


@dataclass(frozen=True)
class CardDesk:
    store: Store
    people: People
    decisions: Decisions
    models: Mapping[str, Model]

    @property
    def tasks_go_on(self) -> bool:
        """False where the home is open only for a command."""
        return bool(self.models)

    async def pending(self, person: Person, id: str | None = None) -> list[CardView]:
        """The open cards that the person may see, those closest to expiry first."""
        conversations = [row[0] for row in await self.store.read(queries.WITH_OPEN_CARDS, id)]
        found = list[CardView]()
        for start in range(0, len(conversations), BATCH):
            found += await self.store.transact(
                partial(self._visible, person, conversations[start : start + BATCH])
            )
        found = [each for each in found if id in (None, each.opened.card)]
        return sorted(found, key=lambda each: (each.opened.expires, each.opened.card))

    def _visible(self, person: Person, conversations: list[str], tx: Tx) -> list[CardView]:
        """To their approvers as things stand now, and to an owner unless it is someone's own affair."""
        found = []
        for j in (Journal(tx, conversation) for conversation in conversations):
            for task, card in [(each, one) for each in j.state.open_tasks for one in each.open_cards]:
                terms, theirs = self.decisions.authority(j, task, card, person)
                if theirs or (self.people.is_owner(person) and not (terms.personal and task.asked.private)):
                    found.append(_view(task, card, theirs))
        return found

    async def one(self, person: Person, id: str) -> CardView | None:
        """Open or decided. The caller must not show it to just anyone."""

        def find(tx: Tx) -> CardView | None:
            if not (row := tx.one(queries.BY_ID, id)):
                return None
            card = (task := replay(tx, row["task"])).card(id)
            return self._view_for(tx, person, task, card)

        return await self.store.transact(find)

    def of_task(self, tx: Tx, person: Person, task: Task) -> list[CardView]:
        """Its open cards, and those of the tasks that it has delegated to. For other operations."""
        found = [self._view_for(tx, person, task, card) for card in task.open_cards]
        for (child,) in tx.run(queries.OPEN_CHILDREN, task.id):
            found += self.of_task(tx, person, replay(tx, child))
        return found

    def _view_for(self, tx: Tx, person: Person, task: Task, card: Card) -> CardView:
        if card.decided:
            return _view(task, card, False)
        j = Journal(tx, tx.value(queries.CONVERSATION, card.id))
        return _view(task, card, self.decisions.authority(j, task, card, person)[1])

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


def _view(task: Task, card: Card, theirs: bool) -> CardView:
    post = drawing.draw(task, card)
    offered = (button.id.partition(":")[0] for button in post.buttons)
    return CardView(
        *(card.opened, task.root, task.person, post.title, drawing.body(card), post.notes, post.buttons),
        actions=[action for action in offered if action in PLAIN_ACTIONS],
        votes=[vote.id for vote in card.votes],
        decision=card.choice,
        theirs=theirs,
    )
