"""The parts that every step of a running sayso shares."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from yarl import URL

from .approvals.people import People
from .approvals.policy import Policy
from .contracts.channel import Channel, Place
from .contracts.config import Config
from .contracts.control import PrepareStep, StopCondition
from .contracts.model import Model
from .contracts.redact import Redactor
from .contracts.tool import Context, Result, Tool
from .journal import Journal
from .journal.state import State
from .journal.tasks import Task
from .models.prices import Prices
from .store import NoRoom, Store, StoreError, T, Tx, patiently
from .store.engine import Advance, Engine

log = logging.getLogger(__name__)


class TaskOver(Exception):
    """The task was stopped while a step of it was under way."""


@dataclass
class Hooks:
    """Where the rest of the program joins in."""

    stop_when: Sequence[StopCondition] = ()
    prepare_step: PrepareStep | None = None
    # Given the would-be answer, a reason to send the model back.
    check: Callable[[Task, str], Awaitable[str | None]] | None = None
    # Given a new task's text, what the model should know first.
    recall: Callable[[str, Context], Awaitable[Result | None]] | None = None
    read_attachment: Callable[[str, str, bytes, Context], Awaitable[Result]] | None = None
    lists_site: Callable[[URL], bool] = lambda url: False  # whether the settings name it as safe to open
    # What the engine wakes besides conversations, by the part of the key before its colon.
    jobs: dict[str, Advance] = field(default_factory=dict)


@dataclass
class Runtime:
    home: Path
    config: Config
    store: Store
    engine: Engine
    people: People
    policy: Policy
    prices: Prices
    redact: Redactor
    channels: Mapping[str, Channel]
    tools: dict[str, Tool] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)  # by role: "main", and any under [models]
    hooks: Hooks = field(default_factory=Hooks)
    progress: dict[str, str] = field(default_factory=dict)  # what each running task is at
    work: defaultdict[str, set[asyncio.Task[Any]]] = field(default_factory=lambda: defaultdict(set))
    told: dict[str, float] = field(default_factory=dict)  # when each chat last heard of a full disk
    closing: bool = False

    async def change(self, of: str | State, body: Callable[[Journal], T], task: Task | None = None) -> T:
        """One transaction on a conversation. Given a task, it happens only while that is open."""
        used = False

        def run(tx: Tx) -> T:
            nonlocal used
            if used and isinstance(of, State):  # the first run met damage, and may have left its mark on it
                raise StoreError("A damaged record was set aside meanwhile.")
            used = True
            journal = Journal(tx, of)
            if task and (task.id not in journal.state.tasks or journal.state.tasks[task.id].over):
                raise TaskOver
            return body(journal)

        return await self.store.transact(run)

    async def keep(self, of: str | State, body: Callable[[Journal], T], task: Task | None = None) -> T:
        """As `change`, for what was paid for or cannot be had again: it waits until it can be written.

        The body may run again on a fresh state, so it must take its task from the journal that it is given.
        """
        if isinstance(of, str):
            return await patiently(lambda: self.change(of, body, task))
        try:
            return await self.change(of.conversation if of.stale else of, body, task)
        except StoreError:
            of.stale = True  # it may hold events that were not kept
            return await self.keep(of.conversation, body, task)

    async def act_on(self, state: State, body: Callable[[Journal], T], task: Task) -> T:
        """As `change`, for a step that passes the window's words on: none may have been removed since."""

        def run(journal: Journal) -> T:
            if journal.state.stale:
                raise TaskOver  # for this step alone: the loop reads the window again
            return body(journal)

        return await self.change(state, run, task)

    def spawn(self, key: str, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start work that `cancel(key)` or a shutdown will end. A task's work has its id as the key."""

        def forget(done: asyncio.Task[T]) -> None:
            self.work[key].discard(done)
            if not self.work[key]:
                del self.work[key]
            if (
                not done.cancelled()
                and (error := done.exception())
                and not isinstance(error, TaskOver | NoRoom)
            ):
                log.error("work for %s failed", key, exc_info=error)

        running = asyncio.create_task(work)
        self.work[key].add(running)
        running.add_done_callback(forget)
        return running

    def cancel(self, key: str) -> None:
        for running in self.work.get(key, ()):
            running.cancel()

    def workspace(self, place: Place) -> Path:
        return self.home / "workspaces" / _folder(place)

    def sidecar(self, place: Place) -> Path:
        return self.home / "sidecars" / _folder(place)


def _folder(place: Place) -> str:
    return f"{place.platform}-{quote(place.chat, safe='')}"
