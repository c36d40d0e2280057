"""The one message that shows what a slow task is doing, with its Stop button."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from ..contracts.channel import Button, Post
from ..contracts.redact import Redactor
from ..journal.tasks import Task
from ..store import Store, StoreError, Tx
from ..store.queries.loop import TASK_STATUS
from ..store.queries.outbox import SHOWN_SINCE
from . import outbox

FIRST_AFTER = 1.0  # seconds, so that a quick answer is one plain send
EVERY_IN_PRIVATE, EVERY_IN_GROUPS = 1.0, 3.0
LONGEST = 12_000
NOTIFY_AFTER = 30  # seconds; by then the person may have looked away


def show(tx: Tx, task: Task, text: str) -> None:
    if tx.value(TASK_STATUS, task.id) in ("queued", "working", "background"):
        stop = Button(f"stop:{task.id}", "Stop")
        post = Post(text, buttons=(stop,), task=task.id, answers=tuple(task.messages))
        outbox.show(tx, task.place, _slot(task), post, "update")


def conclude(tx: Tx, task: Task, post: Post | None) -> None:
    """Turn the progress message, if there is one, into this post."""
    since = tx.value(SHOWN_SINCE, str(task.place), _slot(task))
    late = since and time.time() - since > NOTIFY_AFTER
    outbox.show(tx, task.place, _slot(task), post, "anew" if late else "last")


def _slot(task: Task) -> str:
    return f"progress {task.id}"


@dataclass(frozen=True)
class Progress:
    """Keeps it up to date."""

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
