"""How a call gets its one result, and a task its one ending."""

import json
from typing import Any

from ..contracts.channel import Person, Post
from ..contracts.errors import CannotDo
from ..delivery import progress
from ..journal import Journal, audit, journal_of
from ..journal.events import Ended, Ending, Finished, Noted, Reported, Status
from ..journal.tasks import Action, Task
from ..store import Tx
from ..store.queries import cards as queries
from . import budget, drawing, receipts

SILENCE = "NOTHING_TO_REPORT"  # the whole answer of an unattended task that has nothing to say


def finish(j: Journal, task: Task, action: Action, status: Status, text: str, **details: Any) -> None:
    if action.cut_off and status not in ("done", "unknown"):
        status, text = "unknown", f"A first try was cut off, and may have had its effect. {text}"
    if action.edited and status != "skipped":
        text = f"[An approver changed the arguments to {json.dumps(action.args, ensure_ascii=False)}]\n{text}"
    j.append(
        Finished(task=task.id, call=action.id, tool=action.call.name, status=status, text=text, **details)
    )


def finish_and_skip(j: Journal, task: Task, action: Action, text: str, status: Status = "denied") -> None:
    """The calls behind it may depend on it, so they are skipped."""
    finish(j, task, action, status, text)
    for behind in task.unfinished:
        finish(j, task, behind, "skipped", "Not run, because an earlier call was not.")


def send_back(j: Journal, task: Task, objection: str) -> None:
    """The would-be answer failed its check, so the task goes on."""
    j.append(Noted(task=task.id, about="sent_back", text=f"[Not accepted: {objection}]"))


def end(
    j: Journal, task: Task, outcome: Ending, text: str, by: str = "", notify: tuple[str, ...] = ()
) -> None:
    for card in task.open_cards:
        drawing.close(j, task, card, "closed", text="the task is over")
    for action in task.unfinished:
        if action.cut_off or action.at_stake:
            finish(j, task, action, "unknown", "Cut off while it ran. It may or may not have had its effect.")
        elif action.running or action.children:
            finish(j, task, action, "stopped", "Stopped before it had finished.")
        else:
            finish(j, task, action, "skipped", "Not run, because the task ended.")
    if task.awaiting_reply and task.prompted:
        budget.write_off(j.tx, task.prompted.charge)
    j.append(Ended(task=task.id, outcome=outcome, by=by, text=text))
    j.tx.run(queries.END_GRANTS_OF_TASK, j.state.conversation, task.id)
    j.tx.signal("ended", task.id)

    _end_children(j.tx, task)
    if task.asked.parent:
        return _report(j, task, task.asked.parent, outcome, text)
    if task.asked.is_knock:
        return

    silent = task.asked.unattended and text.strip(" .\n`*") in (SILENCE, "")
    notes = [receipts.receipt(j.tx, task) if task.actions or outcome != "done" else "", task.asked.footnote]
    post = Post(
        text or "(The model gave no answer.)",
        notes=tuple(filter(None, notes)),
        notify=notify,
        task=task.id,
        answers=tuple(task.messages),
        outcome=outcome,
    )
    progress.conclude(j.tx, task, None if silent else post)


def stop(tx: Tx, by: Person, id: str) -> None:
    """For its requester or an owner."""
    j = journal_of(tx, id)
    if not (task := j.state.tasks.get(id)) or task.over:
        raise CannotDo("That task is already over.")
    if by.id != task.person.id:
        audit.record(tx, by.id, "stop", id)
    end(j, task, "stopped", "Stopped." if by.id == task.person.id else "Stopped by an owner.", by.id)
    tx.wake(j.state.conversation)


def _end_children(tx: Tx, task: Task) -> None:
    for child in (id for action in task.actions for id, report in action.children.items() if not report):
        j = journal_of(tx, child)
        end(j, j.state.tasks[child], "stopped", "Stopped with the task that delegated it.")
        tx.wake(j.state.conversation)


def _report(j: Journal, task: Task, parent: str, outcome: Ending, text: str) -> None:
    theirs = journal_of(j.tx, parent)
    if not theirs.state.tasks[parent].over:
        text = f"{text}\n[Receipt: {' · '.join(receipts.entries(j.tx, task)) or 'no tool ran'}]"
        role, untrusted_from = task.asked.role, tuple(j.state.untrusted_from)
        theirs.append(
            Reported(
                task=parent,
                child=task.id,
                role=role,
                outcome=outcome,
                untrusted_from=untrusted_from,
                text=text,
            )
        )
        j.tx.wake(theirs.state.conversation)
