"""Opens cards, says who may decide them, and looks after those that nobody does."""

import time
from dataclasses import dataclass
from typing import Any

from ..contracts.channel import Person, Place, Post
from ..contracts.config import OWNERS, Config
from ..delivery import outbox, progress
from ..journal import Journal
from ..journal.events import CardKind, Nudged, Opened, Terms
from ..journal.tasks import Card, Task
from . import drawing, endings
from .kinds import KINDS
from .people import TERMINAL, People


@dataclass(frozen=True)
class Cards:
    config: Config
    people: People

    def approvers(self, task: Task, terms: Terms, escalated: bool = False) -> set[str]:
        further = self.config.approvals.escalate_to if escalated else ()
        further += () if self.people.can_decide(task.person.id) or not terms.personal else (OWNERS,)
        accounts = {a for a in self.people.expand([*terms.approvers, *further]) if self.people.can_decide(a)}
        return {account for account in accounts if not self.may_be_requester(task, terms, account)}

    def may_be_requester(self, task: Task, terms: Terms, account: str) -> bool:
        """Whether `not_requester` rules an account out."""
        by_settings = task.asked.unattended and task.person.id == TERMINAL  # nobody made this request
        return terms.not_requester and not by_settings and self.people.may_be(account, task.person.id)

    def reachable(self, task: Task, terms: Terms) -> bool:
        return self.people.count(self.approvers(task, terms)) >= terms.quorum

    def requester_alone(self, task: Task, terms: Terms) -> bool:
        """Whether a card is put to nobody else."""
        enough = terms.personal or (task.asked.private and terms.quorum == 1)
        return enough and task.person.id in self.approvers(task, terms)

    def valid_votes(self, task: Task, card: Card, terms: Terms) -> list[Person]:
        """One for each person who still has the authority."""
        allowed, counted = self.approvers(task, terms, card.escalated), list[Person]()
        votes = [vote for vote in card.votes if vote.id in allowed]
        everyone = self.people.count(vote.id for vote in votes)
        for vote in votes:  # leave out each that adds nobody
            rest = [*counted, *votes[votes.index(vote) + 1 :]]
            counted += [vote] if self.people.count(other.id for other in rest) < everyone else []
        return counted

    def has_quorum(self, task: Task, card: Card, terms: Terms) -> bool:
        return len(self.valid_votes(task, card, terms)) >= terms.quorum

    def open_card(self, j: Journal, task: Task, kind: CardKind, terms: Terms, **details: Any) -> Card:
        id, accounts = j.tx.new_id("cards"), self.approvers(task, terms)
        here = not task.asked.private or task.person.id in accounts
        alone = self.requester_alone(task, terms)
        nearby, copies = self._audience(task, {task.person.id} if alone else accounts)
        copies = [task.place, *copies] if here else copies
        expires = time.time() + (KINDS[kind].lasts or self.config.approvals.expire_seconds)
        details |= {"kind": kind, "terms": terms, "expires": expires, "copies": copies}
        j.append(Opened(task=task.id, card=id, **details))

        if task.status != "background" and not task.asked.parent:
            # What the model said with the call is worth showing once, ahead of the step's first card.
            reply = task.steps[-1][0] if task.steps else None
            fresh = reply and reply.text.strip() and not any(c.opened.at >= reply.at for c in task.cards[:-1])
            progress.conclude(
                j.tx, task, Post(reply.text, answers=tuple(task.messages)) if reply and fresh else None
            )
        # Now, or a crash would leave a card that never expires. `tend` then sets the real time.
        j.tx.set_timer(j.state.conversation, time.time())
        card = task.card(id)
        for place in drawing.places(task, card):
            drawing.deliver(j, task, card, place, nearby if place == task.place else ())
        return card

    def _audience(self, task: Task, accounts: set[str]) -> tuple[tuple[str, ...], list[Place]]:
        """Who is pinged in the conversation, and the DMs of those who cannot see it."""
        connected = self.people.with_dms(accounts)
        if task.asked.private:
            return (), [outbox.direct(account) for account in connected if account != task.person.id]
        nearby = tuple(account for account in connected if account.startswith(f"{task.place.platform}:"))
        return nearby[:10], [outbox.direct(account) for account in connected if account not in nearby]

    def tend(self, j: Journal) -> float | None:
        """Remind, escalate and expire. Returns when to look again."""
        settings, now, times = self.config.approvals, time.time(), []
        for task in j.state.open_tasks:
            for card in task.open_cards:
                opened = card.opened
                remind, escalate = opened.at + settings.remind_seconds, opened.at + settings.escalate_seconds
                escalates = settings.escalate_to and not opened.terms.personal
                if now >= opened.expires:
                    expire(j, task, card)
                    break
                if KINDS[opened.kind].lasts:
                    times.append(opened.expires)
                    continue
                if escalates and not card.escalated and now >= escalate:
                    self._escalate(j, task, card)
                elif not card.reminded and now >= remind:
                    self._remind(j, task, card)
                times += [opened.expires] if card.reminded else [opened.expires, remind]
                times += [escalate] if escalates and not card.escalated else []
        return min(times, default=None)

    def _remind(self, j: Journal, task: Task, card: Card) -> None:
        j.append(Nudged(task=task.id, card=card.id))
        terms, voted = card.opened.terms, {vote.id for vote in card.votes}
        nearby, _ = self._audience(
            task, {task.person.id} if terms.personal else self.approvers(task, terms) - voted
        )
        note = f"Still waiting for a decision on card {card.id}: {drawing.title(task, card)}"
        for place in card.copies:
            if place not in map(outbox.direct, voted):
                outbox.send(
                    j.tx,
                    place,
                    Post(notes=(note,), notify=nearby if place == task.place else (), task=task.root),
                )

    def _escalate(self, j: Journal, task: Task, card: Card) -> None:
        terms = card.opened.terms
        further = self.approvers(task, terms, escalated=True) - self.approvers(task, terms)
        copies = tuple(map(outbox.direct, self.people.with_dms(further)))
        j.append(Nudged(task=task.id, card=card.id, escalated=True, copies=copies))
        for place in copies:
            drawing.deliver(j, task, card, place)
        if task.asked.private and copies:
            note = f"Card {card.id} has gone to further approvers. They see it alone, not your conversation."
            outbox.send(j.tx, task.place, Post(notes=(note,)))


def expire(j: Journal, task: Task, card: Card) -> None:
    drawing.close(j, task, card, "expired")
    endings.end(j, task, "expired", f"Nobody decided card {card.id} in time, so I ended this task.")
