"""Transactions on a conversation's journal."""

from collections.abc import Callable
from dataclasses import dataclass

from ..store import Store, StoreError, T, Tx, patiently
from .state import State
from .storage import Journal
from .tasks import Task


class TaskOver(Exception):
    """The task was stopped while a step of it was under way."""


@dataclass(frozen=True)
class Journals:
    store: Store

    async def change(self, of: str | State, body: Callable[[Journal], T], task: Task | None = None) -> T:
        """One transaction on a conversation. Given a task, it happens only while that is open."""
        used = False

        def run(tx: Tx) -> T:
            nonlocal used
            if used and isinstance(of, State):  # the first run met damage, and may have changed the state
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
            return await self.change(of, body, task)
        except StoreError:  # the state may now hold events that were not kept
            return await self.keep(of.conversation, body, task)
