"""What a card says, and where its copies go."""

import json
from typing import Any

from ..channel import CARD_CHARACTERS, Button, File, Place, Post
from ..journal import Journal
from ..journal.events import Choice, Decided
from ..journal.tasks import Card, Task
from ..text import clip, named, visible
from . import outbox

LONGEST_NOTES = 620
LONGEST_BODY = CARD_CHARACTERS - LONGEST_NOTES - 130  # the rest is the title's
LONGEST_EDIT = 3_000  # what every platform's form can hold

_TITLES = {
    "call": "Run {tool}?",
    "step": "Allow {tool}?",
    "unknown": "Did {tool} run?",
    "question": "A question",
    "budget": "Spend more on this task?",
}
_VERDICTS = {
    "approve": "Approved",
    "deny": "Denied",
    "edit": "Edited",
    "again": "Run again, decided",
    "ran": "It ran, confirmed",
    "skip": "Skipped",
    "answer": "Answered",
    "extend": "Extended",
    "expired": "Expired",
    "closed": "Closed",
}


def as_json(args: dict[str, Any]) -> str:
    return visible(json.dumps(args, indent=2, ensure_ascii=False))


def body(card: Card) -> str:
    """All that there is to see: the exact arguments and any preview, or the question."""
    opened = card.opened
    if opened.kind not in ("call", "unknown"):
        return visible(opened.text)
    return "\n\n".join(filter(None, [as_json(opened.args), visible(opened.text)]))


def verdict(decided: Decided) -> str:
    by = f" by {' and '.join(map(named, decided.by))}" if decided.by else ""
    return f"{_VERDICTS[decided.choice]}{by}"


def draw(task: Task, card: Card, buttons: bool = True, notify: tuple[str, ...] = ()) -> Post:
    opened, text = card.opened, body(card)
    title = _TITLES[opened.kind].format(tool=clip(visible(" ".join(opened.tool.split())), 100))
    where = "in private" if task.asked.private else f"in {task.place.room}"
    notes = [f"Asked by {named(task.person)} {where} · card {card.id} · task {task.root}"]
    if len(text) > LONGEST_BODY:
        notes.append(f"Shortened: the whole is in {card.id}.txt above.")
    if card.decided:
        said = f": {clip(visible(card.decided.text), 150)}" if card.decided.text else "."
        grant = {"": "", "task": " Allowed for the rest of the task.", "hour": " Allowed for an hour."}
        notes.append(f"{verdict(card.decided)}{said}{grant[card.decided.grant]}")
    elif not buttons:
        notes.append("Sent to the approvers. They see this card alone, not your conversation.")
    if not card.decided and opened.terms.quorum > 1:
        so_far = f" So far: {', '.join(map(named, card.votes))}." if card.votes else ""
        notes.append(f"Needs {opened.terms.quorum} approvals.{so_far}")
    if not card.decided and opened.terms.not_requester:
        notes.append("The requester cannot approve it.")
    room = (LONGEST_NOTES - sum(map(len, notes))) // max(1, len(opened.why))
    notes[:0] = [clip(visible(reason), room) for reason in opened.why if room > 10]
    return Post(
        title=title,
        verbatim=clip(text, LONGEST_BODY),
        notes=tuple(notes),
        buttons=_buttons(card) if buttons and not card.decided else (),
        notify=notify,
        task=task.root,
        card=card.id,
        answers=tuple(task.messages),
    )


def _buttons(card: Card) -> tuple[Button, ...]:
    opened = card.opened
    offered: list[tuple[str, str]]
    match opened.kind:
        case "unknown":
            offered = [("again", "Run again"), ("ran", "It ran"), ("skip", "Skip")]
        case "budget":
            offered = [("extend", "Extend"), ("deny", "End the task")]
        case "question":
            offered = [(f"pick{n}", clip(visible(choice), 70)) for n, choice in enumerate(opened.choices)]
            offered.append(("answer", "Type an answer"))
        case _:
            offered = [("approve", "Approve"), ("deny", "Deny")]
    if opened.kind == "call":
        offered += [("edit", "Edit")] if len(as_json(opened.args)) <= LONGEST_EDIT else []
        offered.append(("reason", "Say why not"))
        offered += [(span, {"task": "For this task", "hour": "For an hour"}[span]) for span in opened.grants]
    return tuple(
        Button(
            f"{action}:{card.id}",
            label,
            "primary" if action == "approve" else "danger" if action == "deny" else "plain",
        )
        for action, label in offered
    )


def deliver(j: Journal, task: Task, card: Card, place: Place, notify: tuple[str, ...] = ()) -> None:
    if len(text := body(card)) > LONGEST_BODY:
        whole = File(f"{card.id}.txt", text.encode())
        outbox.send(j.tx, place, Post(file=whole, task=task.root, card=card.id, answers=tuple(task.messages)))
    outbox.show(j.tx, place, card.id, draw(task, card, place in card.copies, notify), "update")


def redraw(j: Journal, task: Task, card: Card) -> None:
    for place in dict.fromkeys([task.place, *card.copies]):
        outbox.show(
            j.tx, place, card.id, draw(task, card, place in card.copies), "last" if card.decided else "update"
        )


def close(j: Journal, task: Task, card: Card, choice: Choice, **details: Any) -> None:
    decided = Decided(task=task.id, card=card.id, choice=choice, **details)
    j.append(decided)
    j.tx.run("UPDATE cards SET verdict = ? WHERE id = ?", verdict(decided), card.id)
    redraw(j, task, card)
