"""The `Context` that a tool is given, and the runner's side of it."""

import math
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from pydantic_core import to_json

from ..approvals import budget
from ..approvals.budget import Ledger
from ..contracts.channel import File, Post
from ..contracts.config import Config
from ..contracts.model import Usage
from ..contracts.redact import Redactor
from ..contracts.tool import Args, Context, Delegation, Memory, Question, Result, Schedules, Tool, ToolError
from ..delivery import outbox
from ..delivery.progress import Progress
from ..journal.tasks import Task
from ..store import Store, Tx
from ..store.home import Home

Returned = Result | Question | Delegation
Confirm = Callable[[str, str], Awaitable[bool]]

NOT_RUNNING = "A tool can ask about a step only while it runs."


async def _cannot_confirm(action: str, text: str) -> bool:
    raise ToolError(NOT_RUNNING)


@dataclass
class Caller:
    """One try of one call: whose rights it has, and what it has read and done so far."""

    task: Task
    call: str
    brings: tuple[str, ...] = ()  # the tool's name, if it handles outside text itself
    sources: set[str] = field(default_factory=set)
    untrusted_read: tuple[str, ...] = ()
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def untrusted_from(self) -> list[str]:
        return list(dict.fromkeys(self.task.untrusted_from + self.brings + self.untrusted_read))

    def has_read(self, sources: Iterable[str], untrusted_from: Iterable[str]) -> None:
        self.sources.update(sources)
        self.untrusted_read += tuple(untrusted_from)

    def next_key(self, deed: str) -> str:
        """Names the call's next deed of this kind. Another try of the call gets the same names."""
        self.counts[deed] += 1
        return self.call if self.counts[deed] == 1 else f"{self.call} {self.counts[deed]}"


@dataclass(frozen=True)
class Contexts:
    config: Config
    home: Home
    store: Store
    redact: Redactor
    progress: Progress
    ledger: Ledger
    memory_of: Callable[[Caller], Memory]
    schedules_of: Callable[[Caller], Schedules]

    def of(self, task: Task, call: str = "", tool: str = "") -> Context:
        return self._context(Caller(task, call), tool, _cannot_confirm)

    async def run(
        self, task: Task, call: str, tool: Tool, args: Args, confirm: Confirm = _cannot_confirm
    ) -> Returned:
        """Try a call once. Its result may repeat whatever it read, and is marked so."""
        caller = Caller(task, call, brings=(tool.name,) if tool.untrusted else ())
        context = self._context(caller, tool.name, confirm)
        context.workspace.mkdir(parents=True, exist_ok=True)
        value = _as_result(await tool.run(args, context))
        if not isinstance(value, Result):
            return value
        untrusted_from = tuple(
            dict.fromkeys((*(value.untrusted_from or caller.brings), *caller.untrusted_read))
        )
        return replace(value, untrusted_from=untrusted_from, sources=(*value.sources, *caller.sources))

    def _context(self, caller: Caller, tool: str, confirm: Confirm) -> Context:
        task = caller.task
        return Context(
            call_id=caller.call,
            task_id=task.id,
            person=task.person,
            conversation=str(task.place),
            private=task.asked.private,
            workspace=self.home.workspace(task.place),
            settings=self.config.tools.get(tool, {}),
            state=task.state,
            workspace_mb=self.config.limits.workspace_mb,
            hidden_folder=self.home.hidden(task.place),
            untrusted_from=task.untrusted_from,
            chat=_Chat(self.store, self.redact, self.progress, caller),
            memory=self.memory_of(caller),
            schedules=self.schedules_of(caller),
            spending=partial(self._spending, task),
            confirm=confirm,
        )

    @asynccontextmanager
    async def _spending(self, task: Task, what: str, usd: float) -> AsyncIterator[None]:
        """Charge the task, or raise `ToolError` at a cap. A `ToolError` from inside takes the charge back."""
        if not 0 <= usd < math.inf:
            raise ToolError(f"The {what} cannot cost {usd} dollars.")
        reserved = await self.ledger.when_free(lambda tx: self.ledger.reserve_tool(tx, task, what, usd))
        if isinstance(reserved, budget.Shortfall):
            raise ToolError(f"The {what} would cost {budget.dollars(usd)}. {reserved}")
        try:
            yield
        except ToolError:
            await self.store.transact(lambda tx: self.ledger.book(tx, reserved.charge, Usage(), 0))
            raise


@dataclass(frozen=True, repr=False)
class _Chat:
    _store: Store
    _redact: Redactor
    _progress: Progress
    _caller: Caller

    def progress(self, text: str) -> None:
        self._progress.texts[self._caller.task.id] = text

    async def post(self, text: str) -> None:
        await self._send(Post(self._redact(text)))

    async def post_file(self, name: str, data: bytes) -> None:
        await self._send(Post(file=File(name, data)))

    async def _send(self, post: Post) -> None:
        if not (post.text.strip() or (post.file and post.file.data)):
            raise ToolError("There is nothing to post, and chats refuse what is empty.")
        task, key = self._caller.task, f"posted {self._caller.next_key('post')}"

        def send(tx: Tx) -> None:
            if tx.first_time(key):
                outbox.send(tx, task.place, replace(post, answers=tuple(task.messages)))

        await self._store.transact(send)


def _as_result(value: object) -> Returned:
    if isinstance(value, Returned):
        return value
    if value is None:
        return Result("Done.")
    return Result(
        value if isinstance(value, str) else to_json(value, fallback=str, bytes_mode="base64").decode()
    )
