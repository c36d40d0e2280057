"""A running tool's question to its approvers, on an ordinary card.

A coroutine cannot outlast a restart. So the tool is cancelled, its task parks on the card, and the tool runs
again once that is decided, with its earlier questions answered from the journal. Where running again could
do harm, the card says so, and only an approval does it. Such a tool in the background waits in place instead.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakValueDictionary

from ..approvals.cards import Cards
from ..approvals.gate import Gate
from ..contracts.redact import Redactor
from ..contracts.tool import Tool, ToolError
from ..journal import Journal
from ..journal.storage import Journals
from ..journal.tasks import Task
from .contexts import NOT_RUNNING, Confirm, Returned

ALONE = "Approving covers this step alone."
AGAIN = "Approving runs {} again from its start, so it may repeat what it did before it asked."


@dataclass(frozen=True)
class Unwound:
    """A run that stopped at a question."""

    park: Callable[[Journal, Task], None]


@dataclass(frozen=True)
class Confirmations:
    journals: Journals
    redact: Redactor
    cards: Cards
    gate: Gate
    _news: WeakValueDictionary[str, asyncio.Event] = field(default_factory=WeakValueDictionary)  # by task

    def notice(self, task: str) -> None:
        """Listens for the signal of a task's new event."""
        if news := self._news.pop(task, None):
            news.set()

    async def during(
        self,
        conversation: str,
        task: Task,
        call: str,
        tool: Tool,
        run: Callable[[Confirm], Awaitable[Returned]],
    ) -> Returned | Unwound:
        """One run of a call, until it returns or must stop at a question."""
        asked, unwound = Counter[tuple[str, str]](), list[Unwound]()

        async def confirm(action: str, text: str) -> bool:
            step = self.redact(action), self.redact(text)
            asked[step] += 1
            look = partial(self._answer, task.id, call, tool, step, asked[step])
            while True:
                news = self._news.setdefault(task.id, asyncio.Event())
                answer = await self.journals.change(conversation, look, task)
                if isinstance(answer, bool):
                    return answer
                if answer:
                    break
                await news.wait()
            # The whole tool is cancelled. An exception from here alone could be collected as if it were an
            # answer, and would leave the tool's other work running.
            if not unwound:
                scope.reschedule(0)
            unwound.append(answer)
            await asyncio.sleep(0)
            raise asyncio.CancelledError  # where the asker is a task that the tool's cancellation missed

        try:
            async with asyncio.timeout(None) as scope:
                value = await run(confirm)
        except Exception:
            if not unwound:
                raise
        return unwound[0] if unwound else value

    def _answer(
        self, id: str, call: str, tool: Tool, step: tuple[str, str], nth: int, j: Journal
    ) -> bool | Unwound | None:
        """To the nth asking of this very step, since a decision covers one. None while it waits in place."""
        task = j.state.tasks[id]
        if not (action := task.action(call)).running:
            raise ToolError(NOT_RUNNING)
        terms = self.gate.step_terms(j, task, action, tool)
        since_edit = task.cards[task.cards.index(action.edited) :] if action.edited else task.cards
        cards = [
            card
            for card in since_edit
            if card.opened.kind == "step"
            and (card.opened.call, card.opened.tool, card.opened.text) == (call, *step)
            if card.choice != "approve" or self.cards.has_quorum(task, card, terms)
        ]
        if len(cards) >= nth:
            return cards[nth - 1].choice == "approve" if cards[nth - 1].decided else None
        unwinds = tool.repeatable or not tool.background
        why = AGAIN.format(tool.name) if unwinds and not tool.repeatable else ALONE
        details = {"call": call, "tool": step[0], "text": step[1], "why": (why,), "unwound": unwinds}

        def park(j: Journal, task: Task) -> None:
            self.cards.open_card(j, task, "step", terms, **details)

        if unwinds:
            return Unwound(park)
        park(j, task)
        return None
