"""What a card says, and where its copies go."""

import json
from typing import Any

from ..contracts.channel import CARD_CHARACTERS, Button, File, Place, Post
from ..contracts.text import clip, named, visible
from ..delivery import outbox
from ..journal import Journal
from ..journal.events import Choice, Decided
from ..journal.tasks import Card, Task
from ..store.queries import cards as queries
from .kinds import KINDS, VERDICTS, CardAction

LONGEST_NOTES = 620
LONGEST_BODY = CARD_CHARACTERS - LONGEST_NOTES - 130  # the rest is the title's
LONGEST_EDIT = 3_000  # what every platform's form can hold

_GRANTED = {"": "", "task": " Allowed for the rest of the task.", "hour": " Allowed for an hour."}


def as_json(args: dict[str, Any]) -> str:
    return visible(json.dumps(args, indent=2, ensure_ascii=False))


def body(card: Card) -> str:
    """All that there is to see: the exact arguments and any preview, or the question."""
    opened = card.opened
    if not KINDS[opened.kind].shows_args:
        return visible(opened.text)
    return "\n\n".join(filter(None, [as_json(opened.args), visible(opened.text)]))


def verdict(decided: Decided) -> str:
    by = f" by {' and '.join(map(named, decided.by))}" if decided.by else ""
    return f"{VERDICTS[decided.choice]}{by}"


def title(task: Task, card: Card) -> str:
    tool = clip(visible(" ".join(card.opened.tool.split())), 100)
    return KINDS[card.opened.kind].title.format(tool=tool, person=task.person.id)


def small_print(task: Task, card: Card, place: Place | None = None) -> tuple[str, ...]:
    """For its copy in this place, or else for wherever."""
    opened, decided = card.opened, card.decided
    whose, reasons = "For", list(opened.why)
    if KINDS[opened.kind].shows_args:
        whose, reasons[:1] = "Asked by", [f"Why: {reason}" for reason in reasons[:1]]
    where = "" if place == task.place else " in private" if task.asked.private else f" in {task.place.room}"
    notes = [f"{whose} {named(task.person)}{where} · card {card.id} · task {task.root}"]
    if task.asked.is_knock:
        notes, reasons = [f"card {card.id}"], [] if decided else reasons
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
        title=title(task, card),
        verbatim=clip(body(card), LONGEST_BODY),
        notes=small_print(task, card, place),
        buttons=_buttons(card) if not card.decided and place in (None, *card.copies) else (),
        notify=notify,
        task=task.root,
        card=card.id,
        answers=() if task.asked.is_knock else tuple(task.messages),
    )


def offered(card: Card) -> dict[str, CardAction]:
    """Its kind's actions, less the grants that it cannot give."""
    actions = KINDS[card.opened.kind].actions.items()
    return {name: each for name, each in actions if each.effect != "grant" or name in card.opened.grants}


def _buttons(card: Card) -> tuple[Button, ...]:
    opened = card.opened
    picks = (Button(f"pick{n}:{card.id}", clip(visible(text), 70)) for n, text in enumerate(opened.choices))
    return *picks, *(
        Button(f"{name}:{card.id}", action.label, action.style)
        for name, action in offered(card).items()
        if name != "edit" or len(as_json(opened.args)) <= LONGEST_EDIT
    )


def places(task: Task, card: Card) -> list[Place]:
    """Its requester sees a copy too, unless they are a stranger."""
    return list(dict.fromkeys(card.copies if task.asked.is_knock else [task.place, *card.copies]))


def deliver(j: Journal, task: Task, card: Card, place: Place, notify: tuple[str, ...] = ()) -> None:
    if len(text := body(card)) > LONGEST_BODY:
        whole = File(f"{card.id}.txt", text.encode())
        outbox.send(j.tx, place, Post(file=whole, task=task.root, card=card.id, answers=tuple(task.messages)))
    outbox.show(j.tx, place, card.id, draw(task, card, place, notify), "update")


def redraw(j: Journal, task: Task, card: Card) -> None:
    for place in places(task, card):
        outbox.show(j.tx, place, card.id, draw(task, card, place), "last" if card.decided else "update")


def close(j: Journal, task: Task, card: Card, choice: Choice, **details: Any) -> None:
    decided = Decided(task=task.id, card=card.id, choice=choice, **details)
    j.append(decided)
    j.tx.run(queries.SET_VERDICT, verdict(decided), card.id)
    redraw(j, task, card)
