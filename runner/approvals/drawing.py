"""What a card says, and where its copies go."""

import json
from typing import Any

from ..contracts.channel import CARD_CHARACTERS, Button, File, Place, Post
from ..contracts.text import clip, named, visible
from ..delivery import outbox
from ..journal import Journal
from ..journal.events import Choice, Decided
from ..journal.tasks import Card, Task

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
VERDICTS = {
    "approve": "Approved",
    "deny": "Denied",
    "edit": "Edited",
    "again": "Allowed to run again",
    "ran": "Confirmed to have run",
    "skip": "Skipped",
    "answer": "Answered",
    "extend": "Extended",
    "expired": "Expired",
    "closed": "Closed",
}
_GRANTS = {"task": "Allow for this task", "hour": "Allow for an hour"}
_GRANTED = {"": "", "task": " Allowed for the rest of the task.", "hour": " Allowed for an hour."}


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
    return f"{VERDICTS[decided.choice]}{by}"


def title(card: Card) -> str:
    return _TITLES[card.opened.kind].format(tool=clip(visible(" ".join(card.opened.tool.split())), 100))


def small_print(task: Task, card: Card, place: Place | None = None) -> tuple[str, ...]:
    """For its copy in this place, or else for wherever."""
    opened, decided = card.opened, card.decided
    whose, reasons = "For", list(opened.why)
    if opened.kind in ("call", "unknown"):
        whose, reasons[:1] = "Asked by", [f"Why: {reason}" for reason in reasons[:1]]
    where = "" if place == task.place else " in private" if task.asked.private else f" in {task.place.room}"
    notes = [f"{whose} {named(task.person)}{where} · card {card.id} · task {task.root}"]
    if place and len(body(card)) > LONGEST_BODY:
        notes.append(f"Shortened: the whole is in {card.id}.txt above.")
    if decided:
        said = f": {clip(visible(decided.text), 150)}" if decided.text else "."
        notes.append(f"{verdict(decided)}{said}{_GRANTED[decided.grant]}")
    else:
        if place and place not in card.copies:
            notes.append("Sent to the approvers. They see this card alone, not your conversation.")
        if opened.terms.quorum > 1:
            so_far = f" So far: {', '.join(map(named, card.votes))}." if card.votes else ""
            notes.append(f"Needs {opened.terms.quorum} approvals.{so_far}")
        if opened.terms.not_requester:
            notes.append("The requester cannot approve it.")
    room = (LONGEST_NOTES - sum(map(len, notes))) // max(1, len(reasons))
    return *(clip(visible(reason), room) for reason in reasons if room > 10), *notes


def draw(task: Task, card: Card, place: Place | None = None, notify: tuple[str, ...] = ()) -> Post:
    return Post(
        title=title(card),
        verbatim=clip(body(card), LONGEST_BODY),
        notes=small_print(task, card, place),
        buttons=_buttons(card) if not card.decided and place in (None, *card.copies) else (),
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
        offered += [(span, _GRANTS[span]) for span in opened.grants]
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
    outbox.show(j.tx, place, card.id, draw(task, card, place, notify), "update")


def redraw(j: Journal, task: Task, card: Card) -> None:
    for place in dict.fromkeys([task.place, *card.copies]):
        outbox.show(j.tx, place, card.id, draw(task, card, place), "last" if card.decided else "update")


def close(j: Journal, task: Task, card: Card, choice: Choice, **details: Any) -> None:
    decided = Decided(task=task.id, card=card.id, choice=choice, **details)
    j.append(decided)
    j.tx.run("UPDATE cards SET verdict = ? WHERE id = ?", verdict(decided), card.id)
    redraw(j, task, card)
