"""What ran, by the journal and not by the model's word."""

from collections import Counter

from ..contracts.text import clip, visible
from ..journal import all_actions
from ..journal.tasks import Task
from ..store import Tx
from . import budget

MOST_ENTRIES = 12
_MARKS = {
    "done": "✓ {}",
    "failed": "✗ {} failed",
    "denied": "✗ {} denied",
    "stopped": "– {} stopped",
    "skipped": "– {} not run",
    "unknown": "? {} may have run",
}


def receipt(tx: Tx, task: Task) -> str:
    return " · ".join(filter(None, [*entries(tx, task), f"task {task.id}", budget.stated_cost(tx, task.id)]))


def entries(tx: Tx, task: Task) -> list[str]:
    counts = Counter((clip(visible(a.call.name), 40), a.status) for a in all_actions(tx, task))
    marked = [
        _MARKS[status or "skipped"].format(name if count == 1 else f"{name} ×{count}")
        for (name, status), count in counts.items()
    ]
    if len(marked) <= MOST_ENTRIES:
        return marked
    doubts_first = sorted(marked, key=lambda entry: "?✗–✓".index(entry[0]))
    return [*doubts_first[:MOST_ENTRIES], "and more"]
