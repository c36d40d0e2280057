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
from ..journal import Journal
from ..journal.events import Terms, Voted
from ..journal.tasks import Card, Task
from ..store import Store, Tx
from ..store.queries import cards as queries
from . import cards, drawing, endings, gate, grants, holds
from .admission import Admission
from .budget import Ledger
from .cards import Cards
from .gate import Gate
from .kinds import KINDS, CardAction
from .people import TERMINAL, People

FRESH_GROUPS = 2  # seconds: authority is checked at the press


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
    admission: Admission

    async def decide(self, by: Person, id: str, action: str, text: str | None = None) -> str | Form:
        await self.people.refresh(FRESH_GROUPS)

        def run(tx: Tx) -> str | Form:
            row = tx.one(queries.BY_ID, id)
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
        self, j: Journal, task: Task, card: Card, by: Person, name: str, text: str | None
    ) -> str | Form:
        opened, offered = card.opened, drawing.offered(card)
        if time.time() >= opened.expires:
            cards.expire(j, task, card)
            return "This card has expired, so nothing was done."
        name = next((meant for meant, action in offered.items() if name and action.typed == name), name)
        if name.startswith("pick") and name[4:] in map(str, range(len(opened.choices))):
            name, text = "answer", opened.choices[int(name[4:])]
        if not (action := offered.get(name)):
            raise CannotDo("This card does not offer that.")
        terms, theirs = self.authority(j, task, card, by)
        if not theirs:
            raise CannotDo(self._not_theirs(task, terms, by))
        if text is None and action.form:
            value = drawing.as_json(opened.args) if action.effect == "edit" else ""
            return Form(f"{name}:{card.id}", *action.form, value)

        match action.effect:
            case "vote" | "grant":
                return self._vote(j, task, card, by, terms, action, name if action.effect == "grant" else "")
            case "edit":
                return self._edit(j, task, card, by, text or "")
            case "admit":
                return self.admission.admit(j.tx, by, task.person.id)
            case "block":
                return self.admission.block(j.tx, by, task.person.id)
        self._settle(j, task, card, by, action, text or "")
        return f"{action.verdict}."

    def _settle(self, j: Journal, task: Task, card: Card, by: Person, action: CardAction, text: str) -> None:
        """The actions for which one approver's word is enough."""
        drawing.close(j, task, card, action.choice, by=(by,), text=text)
        if action.effect == "extend":
            self.ledger.extend(j.tx, task)
            holds.look_again(j.tx)
        elif action.effect == "end task":
            endings.end(j, task, "limit", "I stopped at this task's spending limit.", by.id)
        # A tool hears that its step was refused, unless that would take a second run, which is not safe.
        elif (call := task.action(card.opened.call)).in_doubt or action.effect == "end call":
            status, said = action.result
            said = said.format(by=named(by), text=text, reason=text and f" Their reason: {text}")
            if status == "done":
                endings.finish(j, task, call, status, said)
            else:
                endings.finish_and_skip(j, task, call, said, status)

    def _not_theirs(self, task: Task, terms: Terms, by: Person) -> str:
        if task.asked.is_knock:
            return "Only owners can decide this card."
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

    def authority(self, j: Journal, task: Task, card: Card, person: Person) -> tuple[Terms, bool]:
        """Who must agree under the policy as it is now, and whether this person is among them."""
        opened, terms = card.opened, card.opened.terms
        action = task.action(opened.call) if opened.call else None
        tool = self.tools.get(action.call.name) if action else None
        if action and tool and opened.kind == "step":
            terms = self.gate.step_terms(j, task, action, tool)
        elif action and tool and KINDS[opened.kind].shows_args:
            verdict = self.gate.verdict(j, task, action, tool, opened.args, action.edited)
            terms = verdict.terms if verdict.decision == "ask" else terms  # if it now denies, the guard will
        return terms, person.id in self.cards.approvers(task, terms, card.escalated)

    def _vote(
        self, j: Journal, task: Task, card: Card, by: Person, terms: Terms, action: CardAction, grant: str
    ) -> str:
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
        if grant:
            grants.give(j, task, card.opened.tool, grant, by)
        drawing.close(j, task, card, action.choice, by=tuple(votes), grant=grant)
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
        if not (requester := tx.value(queries.REQUESTER, id)):
            raise CannotDo("There is no such task.")
        if requester != by.id and not self.people.is_owner(by):
            raise CannotDo("Only the person who asked, or an owner, can stop this.")
        endings.stop(tx, by, id)
