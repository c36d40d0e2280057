"""The `Context` that a tool is given, and the runner's side of it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..approvals import budget
from ..approvals.budget import Ledger
from ..approvals.cards import Cards
from ..contracts.channel import Post
from ..contracts.config import OWNERS, Config
from ..contracts.model import Usage
from ..contracts.redact import Redactor
from ..contracts.tool import Context, ToolError
from ..delivery import outbox
from ..journal import Journal
from ..journal.access import Journals
from ..journal.events import Terms
from ..journal.state import State
from ..journal.tasks import Task
from ..store import Store, Tx
from ..store.home import Home
from .progress import Progress

LOOK_EVERY = 0.2  # seconds, for a decision that a background tool waits on


@dataclass(frozen=True)
class Contexts:
    config: Config
    home: Home
    store: Store
    journals: Journals
    redact: Redactor
    progress: Progress
    ledger: Ledger
    cards: Cards

    def of(self, state: State, task: Task, call: str = "", tool: str = "") -> Context:
        return Context(
            call_id=call,
            task_id=task.id,
            person=task.person,
            conversation=str(task.place),
            private=task.asked.private,
            workspace=self.home.workspace(task.place),
            settings=self.config.tools.get(tool, {}),
            state=task.state,
            _host=_Host(self, state, task, call),
        )


@dataclass
class _Host:
    rt: Contexts
    state: State
    task: Task
    call: str
    posts: int = 0

    @property
    def hidden_folder(self) -> Path:
        return self.rt.home.hidden(self.task.place)

    @property
    def workspace_mb(self) -> int:
        return self.rt.config.limits.workspace_mb

    @property
    def outside(self) -> Sequence[str]:
        return self.task.outside

    def results(self, tool: str) -> Sequence[str]:
        results = [action.result for task in list(self.state.tasks.values()) for action in task.actions]
        return [
            result.text for result in results if result and result.tool == tool and result.status == "done"
        ]

    def progress(self, text: str) -> None:
        self.rt.progress.texts[self.task.id] = text

    @asynccontextmanager
    async def spending(self, what: str, usd: float) -> AsyncIterator[None]:
        rt = self.rt
        reserved = await rt.ledger.when_free(lambda tx: rt.ledger.reserve_tool(tx, self.task, what, usd))
        if isinstance(reserved, budget.Shortfall):
            raise ToolError(f"The {what} would cost {budget.dollars(usd)}. {reserved}")
        try:
            yield
        except ToolError:
            await rt.store.transact(lambda tx: rt.ledger.book(tx, reserved.charge, Usage(), 0))
            raise

    async def post(self, post: Post) -> None:
        self.posts += 1
        key = f"posted {self.call} {self.posts}"
        post = replace(post, text=self.rt.redact(post.text), answers=tuple(self.task.messages))

        def send(tx: Tx) -> None:
            if tx.first_time(key):
                outbox.send(tx, self.task.place, post)

        await self.rt.store.transact(send)

    async def confirm(self, action: str, text: str) -> bool:
        rt, conversation = self.rt, self.state.conversation

        def ask(j: Journal) -> str:
            task = j.state.tasks[self.task.id]
            # Whoever had to approve the call, as last edited, approves its steps.
            earlier = [card.opened.terms for card in task.cards if card.opened.call == self.call]
            terms = earlier[-1] if earlier else Terms(approvers=(OWNERS,))
            why = ("Approving covers this step alone.",)
            return rt.cards.open_card(
                j, task, "step", terms, call=self.call, tool=action, text=rt.redact(text), why=why
            ).id

        card = await rt.journals.change(conversation, ask, self.task)
        while await rt.store.read("SELECT 1 FROM cards WHERE id = ? AND verdict IS NULL", card):
            await asyncio.sleep(LOOK_EVERY)
        return await rt.journals.change(
            conversation, lambda j: j.state.tasks[self.task.id].card(card).choice == "approve", self.task
        )
