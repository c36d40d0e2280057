"""How a call gets its one result, and a task its one ending."""

import json
from collections import Counter
from typing import Any

from . import budget, cards, progress
from .channel import Post
from .events import Ended, Ending, Finished, Status
from .journal import Journal
from .tasks import Action, Task

SILENCE = "NOTHING_TO_REPORT"  # the whole answer of an unattended task that has nothing to say
_MARKS = {"done": "✓ {}", "failed": "✗ {} failed", "denied": "✗ {} denied", "unknown": "? {} may have run"}


def finish(j: Journal, task: Task, action: Action, status: Status, text: str, **details: Any) -> None:
    if action.in_doubt and status not in ("done", "unknown"):
        status, text = "unknown", f"A first try was cut off, and may have had its effect. {text}"
    if action.edited and status != "skipped":
        text = f"[An approver changed the arguments to {json.dumps(action.args, ensure_ascii=False)}]\n{text}"
    j.append(
        Finished(task=task.id, call=action.id, tool=action.call.name, status=status, text=text, **details)
    )


def deny(j: Journal, task: Task, action: Action, text: str, status: Status = "denied") -> None:
    """The calls behind it may depend on it, so they are skipped."""
    finish(j, task, action, status, text)
    for behind in task.unfinished:
        finish(j, task, behind, "skipped", "Not run, because an earlier call was not.")


def end(j: Journal, task: Task, outcome: Ending, text: str, by: str = "") -> None:
    for card in task.open_cards:
        cards.close(j, task, card, "closed", text="the task is over")
    for action in task.unfinished:
        if action.in_doubt or action.running:
            finish(j, task, action, "unknown", "Cut off while it ran. It may or may not have had its effect.")
        else:
            finish(j, task, action, "skipped", "Not run, because the task ended.")
    if task.thinking and task.prompted:
        budget.write_off(j.tx, task.prompted.charge)
    j.append(Ended(task=task.id, outcome=outcome, by=by, text=text))
    j.tx.run("DELETE FROM grants WHERE conversation = ? AND task = ?", j.state.conversation, task.id)
    j.tx.signal("ended", task.id)

    silent = task.asked.unattended and text.strip(" .\n`*") in (SILENCE, "")
    notes = (receipt(j, task),) if task.actions or outcome != "done" else ()
    post = Post(
        text or "(The model gave no answer.)",
        notes=notes,
        answers=tuple(task.messages),
        outcome=outcome,
        task=task.id,
    )
    progress.conclude(j.tx, task, None if silent else post)


def receipt(j: Journal, task: Task) -> str:
    """What ran, by the journal and not by the model's word."""
    counts = Counter((cards.clip(cards.visible(a.call.name), 40), a.status) for a in task.actions)
    entries = [
        _MARKS.get(status or "", "– {} not run").format(name if count == 1 else f"{name} ×{count}")
        for (name, status), count in counts.items()
    ]
    if len(entries) > 12:
        entries[12:] = [f"{len(entries) - 12} more"]
    cost = budget.task_cost(j.tx, task.id)
    return " · ".join([*entries, f"task {task.id}", *([budget.dollars(cost)] if cost else [])])
