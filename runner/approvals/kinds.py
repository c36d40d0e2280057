"""The one table of the kinds of card, and of what a person can do with each."""

from typing import Literal, NamedTuple

from ..journal.events import CardKind, Choice, Status


class CardAction(NamedTuple):
    label: str
    choice: Choice  # as the journal records it
    verdict: str  # what the card then says
    effect: Literal[
        "vote", "grant", "edit", "extend", "end task", "end call", "refuse step", "admit", "block"
    ]
    style: Literal["plain", "primary", "danger"] = "plain"
    form: tuple[str, str] | None = None  # the title and label of a form for its text
    typed: Literal["", "approve", "deny"] = ""  # a command that means it too
    result: tuple[Status, str] = ("denied", "Denied by {by}.{reason}")  # of the call, if it ends one


class Kind(NamedTuple):
    title: str
    actions: dict[str, CardAction]  # by the name that buttons, commands and the API use
    shows_args: bool = False
    lasts: float | None = None  # seconds, without reminder or escalation. None: as [approvals] says


_APPROVE = CardAction("Approve", "approve", "Approved", "vote", "primary")
_DENY = CardAction("Deny", "deny", "Denied", "end call", "danger")
_REASON = ("Deny with a reason", "The assistant will read your reason.")
_ARGUMENTS = ("Edit the arguments", "Give all of them, as JSON.")
_RAN = "It was cut off and its result is lost, but {by} confirms that it ran."
_LEFT = "It was cut off and may or may not have run. {by} chose to leave it."
_ANSWER = CardAction("Type an answer", "answer", "Answered", "end call", form=("Answer", "Your answer"))

KINDS: dict[CardKind, Kind] = {
    "call": Kind(
        "Run {tool}?",
        {
            "approve": _APPROVE,
            "deny": _DENY,
            "edit": CardAction("Edit", "edit", "Edited", "edit", form=_ARGUMENTS),
            "reason": _DENY._replace(label="Say why not", style="plain", form=_REASON),
            "task": CardAction("Allow for this task", "approve", "Approved", "grant"),
            "hour": CardAction("Allow for an hour", "approve", "Approved", "grant"),
        },
        shows_args=True,
    ),
    "question": Kind("A question", {"answer": _ANSWER._replace(result=("done", "{by} answered: {text}"))}),
    "unknown": Kind(
        "Did {tool} run?",
        {
            "again": CardAction("Run again", "again", "Allowed to run again", "vote", typed="approve"),
            "ran": CardAction("It ran", "ran", "Confirmed to have run", "end call", result=("done", _RAN)),
            "skip": CardAction(
                "Skip", "skip", "Skipped", "end call", typed="deny", result=("unknown", _LEFT)
            ),
        },
        shows_args=True,
    ),
    "step": Kind("Allow {tool}?", {"approve": _APPROVE, "deny": _DENY._replace(effect="refuse step")}),
    "budget": Kind(
        "Spend more on this task?",
        {
            "extend": CardAction("Extend", "extend", "Extended", "extend", typed="approve"),
            "deny": _DENY._replace(label="End the task", effect="end task"),
        },
    ),
    "admission": Kind(
        "Admit {person}?",
        {
            "admit": CardAction("Admit", "admit", "Admitted", "admit", "primary", typed="approve"),
            "block": CardAction("Block", "block", "Blocked", "block", "danger", typed="deny"),
        },
        lasts=30 * 86_400,
    ),
}
_ALL = [each for kind in KINDS.values() for each in kind.actions.items()]
VERDICTS = {action.choice: action.verdict for _, action in _ALL} | {"expired": "Expired", "closed": "Closed"}
# The rest are only one of these with its reason or its grant filled in.
PLAIN_ACTIONS = tuple(dict.fromkeys(name for name, action in _ALL if name == action.choice))
