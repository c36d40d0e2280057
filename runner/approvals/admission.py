"""Who gets in: the first owner's code, strangers' admit cards, and blocks."""

import hashlib
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass

from ..contracts.channel import Button, Message, Person, Place, Post
from ..contracts.config import OWNERS
from ..contracts.errors import CannotDo
from ..contracts.redact import Redactor
from ..contracts.text import counted, named
from ..delivery import outbox
from ..journal import audit
from ..journal.tasks import IS_OPEN
from ..store import Row, Store, Tx
from . import decisions
from .decisions import Decisions
from .people import People

MOST_OPEN_CARDS = 10  # of those raised in the last day
DAY = 86_400

# Sixteen of 31 characters is 79 bits: too many to guess, so no limit on tries can lock the owner out.
_CODE_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_CODE = re.compile(r"own(?:-[a-z0-9]{4}){4}", re.IGNORECASE | re.ASCII)
_CODE_NOTE = "ownership code"


@dataclass(frozen=True)
class Admission:
    store: Store
    people: People
    redact: Redactor
    decisions: Decisions

    async def offer_ownership(self) -> str | None:
        """With no owner, a code that makes one. It replaces any earlier code."""
        await self.people.refresh()
        groups = ("".join(secrets.choice(_CODE_CHARACTERS) for _ in range(4)) for _ in range(4))
        code = None if self.people.have_owner else "-".join(["own", *groups])
        await self.store.transact(lambda tx: tx.set_note(_CODE_NOTE, "", code and _digest(code)))
        return code

    def shut_out(self, sender: Person, place: Place, private: bool) -> bool:
        return self.people.blocks(sender.id) or (not private and self.people.blocks(place.room))

    def lets_in(self, tx: Tx, message: Message) -> bool:
        """Whether a new message goes on, to become a task or to be overheard."""
        sender, place = message.sender, message.place
        admitted = self.people.admits(sender)
        if self.shut_out(sender, place, message.private) or (sender.bot and not admitted):
            return False
        if not self.people.have_owner and (code := _CODE.search(message.text)):
            self._claim(tx, message, code[0])
            return False
        if admitted or not message.addressed:
            return True
        answer = self.turn_away(tx, sender, place)
        if tx.first_time(f"stranger {sender.id}"):
            outbox.send(tx, place, answer)
        return False

    def _claim(self, tx: Tx, message: Message, code: str) -> None:
        sender = message.sender
        if sender.guest or sender.bot or not self.people.can_decide(sender.id):
            refusal = "A guest, a bot, an email or an anonymous sender cannot become the owner."
        elif not secrets.compare_digest(_digest(code), tx.note(_CODE_NOTE) or ""):
            refusal = "That is not the code. Each start of sayso prints a new one."
        else:
            tx.set_note(_CODE_NOTE, "", None)
            self.people.set_standing(tx, sender.id, "owner", "the one-time code")
            welcome = f"You are now my owner, as `{sender.id}`. Ask me for something."
            return outbox.send(tx, message.place, Post(welcome))
        if message.addressed and tx.first_time(f"wrong code {sender.id} {time.time() // 60}"):
            outbox.send(tx, message.place, Post(refusal))

    def turn_away(self, tx: Tx, stranger: Person, place: Place) -> Post:
        """Ask the owners about them. Returns what to tell them."""
        self._ask_owners(tx, stranger, place)
        text = f"I only work for people whom my owners have admitted. Your id is `{stranger.id}`."
        if not self.people.have_owner:
            text += " If you set me up, send me the code that `sayso run` printed."
        elif tx.one("SELECT 1 FROM admit_cards WHERE person = ? AND verdict IS NULL", stranger.id):
            text += " I have asked them, and will tell you if they admit you."
        return Post(text)

    def _ask_owners(self, tx: Tx, person: Person, place: Place) -> None:
        """Send each owner an admit card, once for each stranger."""
        owners = self.people.with_dms(filter(self.people.can_decide, self.people.expand([OWNERS])))
        now = time.time()
        waiting = tx.value(
            "SELECT COUNT(*) FROM admit_cards WHERE verdict IS NULL AND created > ?", now - DAY
        )
        if not owners or waiting >= MOST_OPEN_CARDS:
            return
        if tx.one("SELECT 1 FROM admit_cards WHERE person = ?", person.id):
            return
        id, copies = tx.new_id("admit_cards"), [outbox.direct(owner) for owner in owners]
        tx.insert(
            "admit_cards",
            id=id,
            person=person.id,
            name=(name := self.redact(named(person))),
            place=str(place),
            copies="\n".join(map(str, copies)),
            created=now,
        )
        notes = [
            "Anyone can choose any name. Once admitted, they can use my tools and spend from the budget."
        ]
        if person.guest:
            notes.append("They are a guest, or not a known account.")
        if waiting + 1 == MOST_OPEN_CARDS:
            notes.append(
                f"{MOST_OPEN_CARDS} of these cards are open. I send no more today until you decide one."
            )
        card = Post(
            title=f"Admit {person.id}?",
            verbatim=name,
            notes=tuple(notes),
            buttons=(Button(f"admit:{id}", "Admit", "primary"), Button(f"block:{id}", "Block", "danger")),
        )
        for copy in copies:
            outbox.show(tx, copy, f"admit:{id}", card, "update")

    async def decide(self, by: Person, id: str, action: str) -> str:
        """A press of Admit or Block."""
        await self.people.refresh(decisions.FRESH_GROUPS)
        if not self.people.is_owner(by):
            raise CannotDo("Only owners can decide this card.")

        def run(tx: Tx) -> str:
            card = tx.one("SELECT * FROM admit_cards WHERE id = ?", id)
            if not card:
                raise CannotDo("There is no such card.")
            if card["verdict"]:
                raise CannotDo(f"Already decided. {card['verdict']}.")
            return (self.admit if action == "admit" else self.block)(tx, by, card["person"])

        answer = await self.store.transact(run)
        await self.people.refresh()
        return answer

    def admit(self, tx: Tx, by: Person, person: str) -> str:
        audit.record(tx, by.id, "allow", person)
        owner = self.people.is_owner(Person(person))
        if not owner:
            self.people.set_standing(tx, person, "admitted", by.id)
        if card := _close_card(tx, person, f"Admitted by {named(by)}"):
            welcome = f"{card['name']}, an owner has admitted you. Send your message again."
            outbox.send(tx, Place.parse(card["place"]), Post(welcome, plain=True))
        return f"{person} is an owner already." if owner else f"{person} is admitted."

    def block(self, tx: Tx, by: Person, id: str) -> str:
        """Shut out a person or a room, and stop their open tasks."""
        if self.people.is_configured_owner(id):
            raise CannotDo(f"{id} is an owner by the settings, so cannot be blocked. See SAYSO_OWNERS.")
        if id == by.id:
            raise CannotDo("You cannot block yourself.")
        self.people.set_standing(tx, id, "blocked", by.id)
        audit.record(tx, by.id, "block", id)
        _close_card(tx, id, f"Blocked by {named(by)}")
        tasks = tx.run(
            f"SELECT id FROM tasks WHERE {IS_OPEN} AND (person = ? OR (room = ? AND private = 0))", id, id
        )
        for (task,) in tasks:
            with suppress(CannotDo):  # it ended with its parent
                self.decisions.stop(tx, by, task)
        return f"{id} is blocked." + (f" I stopped {counted(len(tasks), 'open task')}." if tasks else "")


def _digest(code: str) -> str:
    return hashlib.sha256(code.lower().encode()).hexdigest()


def _close_card(tx: Tx, person: str, verdict: str) -> Row | None:
    """Returns their card, if one was open."""
    card = tx.one(
        "UPDATE admit_cards SET verdict = ? WHERE person = ? AND verdict IS NULL RETURNING *", verdict, person
    )
    if not card:
        return None
    closed = Post(title=f"Admit {person}?", verbatim=card["name"], notes=(f"{verdict}.",))
    for copy in card["copies"].splitlines():
        outbox.show(tx, Place.parse(copy), f"admit:{card['id']}", closed, "last")
    return card
