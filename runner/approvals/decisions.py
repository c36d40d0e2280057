"""What a person's press or command does to a card or a task. Each is one transaction."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass

from ..contracts.channel import Form, Person
from ..contracts.config import OWNERS, Config
from ..contracts.errors import CannotDo
from ..contracts.redact import Redactor
from ..contracts.text import named
from ..contracts.tool import Tool, ToolError
from ..journal import Journal, audit
from ..journal.events import Terms, Voted
from ..journal.tasks import Card, Task
from ..store import Store, Tx
from . import cards, drawing, endings, gate, grants, holds
from .budget import Ledger
from .cards import Cards
from .gate import Gate
from .people import TERMINAL, People

FRESH_GROUPS = 2  # seconds: authority is checked at the press
_OFFERS = {
    "call": {"approve", "deny", "reason", "edit", "task", "hour"},
    "step": {"approve", "deny"},
    "unknown": {"again", "ran", "skip"},
    "question": {"answer"},
    "budget": {"extend", "deny"},
}
# What the typed commands `approve` and `deny` mean on cards that have no such button.
_SYNONYMS = {("budget", "approve"): "extend", ("unknown", "approve"): "again", ("unknown", "deny"): "skip"}


@dataclass(frozen=True)
class Decisions:
    config: Config
    store: Store
    people: People
    redact: Redactor
    tools: Mapping[str, Tool]
    ledger: Ledger
    cards: Cards
    gate: Gate

    async def decide(self, by: Person, id: str, action: str, text: str | None = None) -> str | Form:
        await self.people.refresh(FRESH_GROUPS)

        def run(tx: Tx) -> str | Form:
            row = tx.one("SELECT * FROM cards WHERE id = ?", id)
            if not row:
                raise CannotDo("There is no such card.")
            if row["verdict"]:
                raise CannotDo(f"Already decided. {row['verdict']}.")
            j = Journal(tx, row["conversation"])
            task = j.state.tasks[row["task"]]
            tx.wake(row["conversation"])
            return self._decide(j, task, task.card(id), by, action, text and self.redact(text))

        return await self.store.transact(run)

    def _decide(
        self, j: Journal, task: Task, card: Card, by: Person, action: str, text: str | None
    ) -> str | Form:
        opened = card.opened
        if time.time() >= opened.expires:
            cards.expire(j, task, card)
            return "This card has expired, so nothing was done."
        action = _SYNONYMS.get((opened.kind, action), action)
        if action.startswith("pick") and action[4:] in map(str, range(len(opened.choices))):
            action, text = "answer", opened.choices[int(action[4:])]
        if action not in _OFFERS[opened.kind] or (action in ("task", "hour") and action not in opened.grants):
            raise CannotDo("This card does not offer that.")

        terms = self.terms_now(j, task, card)
        if by.id not in self.cards.approvers(task, terms, card.escalated):
            raise CannotDo(self._not_theirs(task, terms, by))
        if text is None and (form := _form(card, action)):
            return form

        match action:
            case "approve" | "again" | "task" | "hour":
                return self._vote(j, task, card, by, terms, action)
            case "edit":
                return self._edit(j, task, card, by, text or "")
            case "extend":
                self.ledger.extend(j.tx, task)
                drawing.close(j, task, card, "extend", by=(by,))
                holds.look_again(j.tx)
            case "answer":
                drawing.close(j, task, card, "answer", by=(by,), text=text)
                endings.finish(j, task, task.action(opened.call), "done", f"{named(by)} answered: {text}")
            case "ran":
                drawing.close(j, task, card, "ran", by=(by,))
                said = f"It was cut off and its result is lost, but {named(by)} confirms that it ran."
                endings.finish(j, task, task.action(opened.call), "done", said)
            case "skip":
                drawing.close(j, task, card, "skip", by=(by,))
                said = f"It was cut off and may or may not have run. {named(by)} chose to leave it."
                endings.finish_and_skip(j, task, task.action(opened.call), said, "unknown")
            case _:
                drawing.close(j, task, card, "deny", by=(by,), text=text or "")
                if opened.kind == "budget":
                    endings.end(j, task, "limit", "I stopped at this task's spending limit.", by.id)
                elif opened.kind == "call":
                    reason = f" Their reason: {text}" if text else ""
                    endings.finish_and_skip(
                        j, task, task.action(opened.call), f"Denied by {named(by)}.{reason}"
                    )
        assert card.choice
        return f"{drawing.VERDICTS[card.choice]}."

    def _not_theirs(self, task: Task, terms: Terms, by: Person) -> str:
        if self.cards.may_be_requester(task, terms, by.id):
            doubt = (
                "" if by.id in self.people.accounts_of(task.person.id) else " This account could be theirs."
            )
            return f"Someone other than the requester must decide this.{doubt}"
        deciders = (
            "the person who asked"
            if terms.personal
            else "an owner"
            if terms.approvers == (OWNERS,)
            else "its approvers"
        )
        return f"You cannot decide this card. It waits for {deciders}."

    def terms_now(self, j: Journal, task: Task, card: Card) -> Terms:
        """The policy may have changed since the card was opened. If it now denies, the guard will."""
        if card.opened.kind in ("call", "unknown") and (tool := self.tools.get(card.opened.tool)):
            action = task.action(card.opened.call)
            verdict = self.gate.verdict(j, task, action, tool, card.opened.args, action.edited)
            if verdict.decision == "ask":
                return verdict.terms
        return card.opened.terms

    def _vote(self, j: Journal, task: Task, card: Card, by: Person, terms: Terms, action: str) -> str:
        before = self.cards.valid_votes(task, card, terms)
        if by.id == TERMINAL and terms.quorum > 1:
            raise CannotDo("This needs several people, and the terminal could be any of them. Use chat.")
        if by.id not in (vote.id for vote in card.votes):
            j.append(Voted(task=task.id, card=card.id, by=by))
        votes = self.cards.valid_votes(task, card, terms)
        if len(votes) < terms.quorum:
            drawing.redraw(j, task, card)
            if len(votes) == len(before) and by.id not in (vote.id for vote in before):
                return f"Still {len(votes)} of {terms.quorum}: an earlier approval could be yours too."
            return f"Your approval is counted: {len(votes)} of {terms.quorum}."
        grant = action if action in ("task", "hour") else ""
        if grant:
            grants.give(j, task, card.opened.tool, grant, by)
        drawing.close(
            j, task, card, "again" if action == "again" else "approve", by=tuple(votes), grant=grant
        )
        return "Approved."

    def _edit(self, j: Journal, task: Task, card: Card, by: Person, text: str) -> str:
        try:
            typed = json.loads(text)
            usable = isinstance(typed, dict) and gate.nests_within(typed, self.config.limits.argument_depth)
            tool, args = self.gate.checked(task, card.opened.tool, typed if usable else text)
        except (ValueError, RecursionError) as error:
            hint = " Use straight quotes." if "“" in text else ""
            raise CannotDo(f"Nothing changed: that is not JSON ({error}).{hint}") from None
        except ToolError as error:
            raise CannotDo(f"Nothing changed. {error}") from None
        verdict = self.gate.verdict(j, task, task.action(card.opened.call), tool, args, card)
        if verdict.decision == "deny":
            raise CannotDo(f"Nothing changed: {verdict.why}.")
        if not self.cards.reachable(task, verdict.terms):
            raise CannotDo("Nothing changed: too few people could approve those arguments.")
        drawing.close(j, task, card, "edit", by=(by,), args=args)
        return "Edited. A new card asks for approval of the new arguments."

    def stop(self, tx: Tx, by: Person, id: str) -> None:
        row = tx.one("SELECT conversation, person FROM tasks WHERE id = ?", id)
        if not row:
            raise CannotDo("There is no such task.")
        if row["person"] != by.id and not self.people.is_owner(by):
            raise CannotDo("Only the person who asked, or an owner, can stop this.")
        j = Journal(tx, row["conversation"])
        task = j.state.tasks.get(id)
        if not task or task.over:
            raise CannotDo("That task is already over.")
        if by.id != task.person.id:
            audit.record(tx, by.id, "stop", id)
        endings.end(
            j, task, "stopped", "Stopped." if by.id == task.person.id else "Stopped by an owner.", by.id
        )
        tx.wake(row["conversation"])


def _form(card: Card, action: str) -> Form | None:
    button = f"{action}:{card.id}"
    return {
        "reason": Form(button, "Deny with a reason", "The assistant will read your reason."),
        "edit": Form(
            button, "Edit the arguments", "Give all of them, as JSON.", drawing.as_json(card.opened.args)
        ),
        "answer": Form(button, "Answer", "Your answer"),
    }.get(action)
