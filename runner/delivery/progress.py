"""The one message that shows what a slow task is doing, with its Stop button."""

import time

from ..contracts.channel import Button, Post
from ..journal.tasks import Task
from ..store import Tx
from ..store.queries.loop import TASK_STATUS
from ..store.queries.outbox import SHOWN_SINCE
from . import outbox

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
