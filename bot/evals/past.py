"""Turns a task from the journal into a case."""

from typing import Any

import tomli_w

from ...runner.approvals.people import TERMINAL
from ...runner.contracts.errors import SetupError
from ...runner.journal import audit, family, replay
from ...runner.journal.tasks import Action, Task
from ...runner.store import Tx
from ...runner.store.home import DATABASE, open_store
from ..settings import Settings

# These act on the runner itself, so a recorded result cannot stand in for them.
UNSCRIPTED = ("ask", "delegate", "find_tools", "read_result")


async def case_of(settings: Settings, id: str) -> str:
    """It takes no lock on the home, so the bot may be running."""
    url = settings.env.sayso_database_url
    if not url and not (settings.home / DATABASE).is_file():
        raise SetupError(f"There are no tasks yet in {settings.home}.")
    async with open_store(settings.home, url) as store:
        return tomli_w.dumps(
            {"cases": [await store.transact(lambda tx: _case(tx, id))]}, multiline_strings=True
        )


def _case(tx: Tx, id: str) -> dict[str, Any]:
    row = tx.one("SELECT * FROM tasks WHERE id = ?", id)
    if not row:
        raise SetupError(f"There is no task {id}. `sayso tasks` lists them.")
    task, *children = family(tx, id)
    if not task.ended:
        raise SetupError(
            f"Task {id} joined {task.joined}: use that." if task.joined else f"Task {id} is not over."
        )
    if not task.asked.text:
        raise SetupError(f"Task {id} has no text: it was erased, or was only an attachment.")
    if row["private"] and row["person"] != TERMINAL:
        audit.record(tx, TERMINAL, "eval", f"made a case of task {id}, private to {row['person']}")

    cards = [card for each in (task, *children) for card in each.cards]
    actions = [a for each in (task, *children) for a in each.actions if a.call.name not in UNSCRIPTED]
    ran = [action for action in actions if action.basis]
    approved = (card.opened.tool for card in cards if card.choice == "approve")
    case = {
        "name": f"task-{id}",
        "messages": ["\n\n".join(_asked(tx, task))],
        "approve": sorted({*approved, *(a.call.name for a in ran if a.basis.startswith("grant"))}),
        "answers": [card.decided.text for card in cards if card.decided and card.choice == "answer"],
        "script": _script(tx, ran),
        "expect": _expect(task, ran, good=row["accepted"] != 0 and task.ended.outcome == "done"),
    }
    return {key: value for key, value in case.items() if value}


def _asked(tx: Tx, task: Task) -> list[str]:
    joined = tx.run(
        "SELECT task FROM events WHERE conversation = ? AND kind = 'Joined' AND facts LIKE ? ORDER BY seq",
        *(str(task.place), f'%"into":"{task.id}"%'),
    )
    return [*task.notes, task.asked.text, *(replay(tx, id).asked.text for (id,) in joined)]


def _script(tx: Tx, ran: list[Action]) -> list[dict[str, Any]]:
    """Each tool's last result repeats, so that nothing which the task did is done again for real."""
    last = {action.call.name: action for action in ran}
    cues = []
    for action in ran:
        if not (result := action.result):
            continue
        whole = tx.value("SELECT text FROM results WHERE handle = ?", action.id) or result.text
        cue: dict[str, Any] = {"tool": action.call.name}
        cue["result" if result.status == "done" else "error"] = whole
        if action is not last[action.call.name]:
            cue["times"] = 1
        if result.outside:
            cue["untrusted"] = True
        cues.append(cue)
    return cues


def _expect(task: Task, ran: list[Action], good: bool) -> dict[str, Any]:
    """A task that went badly is no model for the calls or the answer."""
    assert task.ended
    if not good:
        return {"rubric": "It does what was asked, or says truthfully why it could not."}
    return {
        "called": sorted({action.call.name for action in ran if action.status == "done"}),
        "rubric": f"In substance, it agrees with this answer: {task.ended.text}",
    }
