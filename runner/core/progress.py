"""Keeps a slow task's progress message up to date."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from ..contracts.redact import Redactor
from ..delivery.progress import show
from ..journal.tasks import Task
from ..store import Store, StoreError

FIRST_AFTER = 1.0  # seconds, so that a quick answer is one plain send
EVERY_IN_PRIVATE, EVERY_IN_GROUPS = 1.0, 3.0
LONGEST = 12_000


@dataclass(frozen=True)
class Progress:
    store: Store
    redact: Redactor
    texts: dict[str, str] = field(default_factory=dict)  # what each running task is at

    @contextmanager
    def showing(self, task: Task) -> Iterator[None]:
        ticker = None if task.asked.quiet else asyncio.create_task(self._tick(task))
        try:
            yield
        finally:
            if ticker:
                ticker.cancel()
            self.texts.pop(task.id, None)

    async def _tick(self, task: Task) -> None:
        await asyncio.sleep(FIRST_AFTER)
        shown = None
        while True:
            if (text := self.texts.get(task.id, "").strip() or "Working…") != shown:
                with suppress(StoreError):
                    await self.store.transact(partial(show, task=task, text=self.redact(text)[-LONGEST:]))
                    shown = text
            await asyncio.sleep(EVERY_IN_PRIVATE if task.asked.private else EVERY_IN_GROUPS)
