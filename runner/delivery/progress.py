"""The one message that shows what a slow task is doing, with its Stop button."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from ..contracts.channel import Button, Post
from ..journal.tasks import Task
from ..runtime import Runtime
from ..store import StoreError, Tx
from . import outbox

FIRST_AFTER = 1.0  # seconds, so that a quick answer is one plain send
EVERY_IN_PRIVATE, EVERY_IN_GROUPS = 1.0, 3.0
NOTIFY_AFTER = 30  # by then the person may have looked away
LONGEST = 12_000


@asynccontextmanager
async def showing(rt: Runtime, task: Task) -> AsyncIterator[None]:
    ticker = None if task.asked.quiet else asyncio.create_task(_tick(rt, task))
    try:
        yield
    finally:
        if ticker:
            ticker.cancel()
        rt.progress.pop(task.id, None)


async def _tick(rt: Runtime, task: Task) -> None:
    await asyncio.sleep(FIRST_AFTER)
    shown = None
    while True:
        if (text := rt.progress.get(task.id, "").strip() or "Working…") != shown:
            with suppress(StoreError):
                await rt.store.transact(partial(show, task=task, text=rt.redact(text)[-LONGEST:]))
                shown = text
        await asyncio.sleep(EVERY_IN_PRIVATE if task.asked.private else EVERY_IN_GROUPS)


def show(tx: Tx, task: Task, text: str) -> None:
    if tx.value("SELECT status FROM tasks WHERE id = ?", task.id) in ("queued", "working", "background"):
        stop = Button(f"stop:{task.id}", "Stop")
        post = Post(text, buttons=(stop,), task=task.id, answers=tuple(task.messages))
        outbox.show(tx, task.place, _slot(task), post, "update")


def conclude(tx: Tx, task: Task, post: Post | None) -> None:
    """Turn the progress message, if there is one, into this post."""
    since = tx.value("SELECT at FROM shown WHERE slot = ? AND place = ?", _slot(task), str(task.place))
    late = since and time.time() - since > NOTIFY_AFTER
    outbox.show(tx, task.place, _slot(task), post, "anew" if late else "last")


def _slot(task: Task) -> str:
    return f"progress {task.id}"
