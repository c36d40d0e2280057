"""A running tool's question to its approvers, on an ordinary card.

A coroutine cannot outlast a restart. So the tool is unwound, its task parks on the card, and the tool runs
again once that is decided, with its earlier questions answered from the journal. Where running again could
do harm, the card says so, and only an approval does it. Such a tool in the background waits in place instead.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from ..approvals.cards import Cards
from ..contracts.config import OWNERS
from ..contracts.redact import Redactor
from ..journal import Journal
from ..journal.events import Terms
from ..journal.storage import Journals
from ..journal.tasks import Task

ALONE = "Approving covers this step alone."
AGAIN = "Approving runs {} again from its start, so it may repeat what it did before it asked."


class Unwound(BaseException):
    """Not an `Exception`, so that a tool's own error handling lets it through."""

    def __init__(self, park: Callable[[Journal, Task], None]) -> None:
        self.park = park


async def until_unwound(run: Awaitable[Any]) -> Any:
    """What the tool returns, or the `Unwound` that ended it."""
    try:
        return await run
    except* Unwound as group:
        found: BaseException = group
    while isinstance(found, BaseExceptionGroup):
        found = found.exceptions[0]
    return found


@dataclass(frozen=True)
class Confirmations:
    journals: Journals
    redact: Redactor
    cards: Cards
    _news: WeakValueDictionary[str, asyncio.Event] = field(default_factory=WeakValueDictionary)  # by task

    def notice(self, task: str) -> None:
        """Listens for the signal of a task's new event."""
        if news := self._news.pop(task, None):
            news.set()

    def of(self, conversation: str, task: Task, call: str) -> Callable[[str, str], Coroutine[Any, Any, bool]]:
        """`confirm`, for one run of a call."""
        asked = Counter[tuple[str, str]]()

        async def confirm(action: str, text: str) -> bool:
            step = self.redact(action), self.redact(text)
            asked[step] += 1
            look = partial(self._answer, task.id, call, step, asked[step])
            while True:
                news = self._news.setdefault(task.id, asyncio.Event())
                answer = await self.journals.change(conversation, look, task)
                if isinstance(answer, Unwound):
                    raise answer
                if answer is not None:
                    return answer
                await news.wait()

        return confirm

    def _answer(
        self, id: str, call: str, step: tuple[str, str], nth: int, j: Journal
    ) -> bool | Unwound | None:
        """To the nth asking of this very step, since a decision covers one. None while it waits in place."""
        task = j.state.tasks[id]
        cards = [
            card
            for card in task.cards
            if card.opened.kind == "step"
            and (card.opened.call, card.opened.tool, card.opened.text) == (call, *step)
            if card.choice != "approve" or self.cards.has_quorum(task, card, card.opened.terms)
        ]
        if len(cards) >= nth:
            return cards[nth - 1].choice == "approve" if cards[nth - 1].decided else None
        started = task.action(call).running
        assert started
        unwinds = started.repeatable or not started.background
        why = AGAIN.format(started.tool) if unwinds and not started.repeatable else ALONE
        # Whoever had to approve the call, as last edited, approves its steps.
        earlier = [card.opened.terms for card in task.cards if card.opened.call == call]
        terms = earlier[-1] if earlier else Terms(approvers=(OWNERS,))
        details = {"call": call, "tool": step[0], "text": step[1], "why": (why,), "unwound": unwinds}

        def park(j: Journal, task: Task) -> None:
            self.cards.open_card(j, task, "step", terms, **details)

        if unwinds:
            return Unwound(park)
        park(j, task)
        return None
