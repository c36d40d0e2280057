"""What an adapter hands over comes in here: messages, commands, presses and reactions."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from ..approvals.admission import Admission
from ..approvals.decisions import Decisions
from ..approvals.people import People
from ..contracts.channel import Channel, Command, Form, Message, NotAccepted, Person, Place, Post, Press
from ..contracts.config import OWNERS
from ..contracts.errors import CannotDo
from ..contracts.redact import Redactor
from ..contracts.text import clip
from ..delivery import outbox
from ..store import NoRoom, Store, StoreError, Tx
from ..store.queries import receiving as queries
from .disk_watch import NOT_TAKEN, DiskWatch
from .intake import Intake
from .work import Work

NOT_SAVED = "That could not be saved, so try it again later."


class Commands(Protocol):
    @property
    def menu(self) -> Sequence[tuple[str, str]]: ...

    async def __call__(self, command: Command) -> tuple[Post, bool]:
        """The answer, and whether it is for the sender's eyes alone."""


@dataclass(eq=False)
class Receiver:
    """All of `Inbox` but the connection's health."""

    store: Store
    people: People
    redact: Redactor
    work: Work
    admission: Admission
    intake: Intake
    decisions: Decisions
    disk_watch: DiskWatch
    channel: Channel
    run_command: Commands | None
    _unrecorded: set[str] = field(
        default_factory=set, init=False
    )  # commands answered while the disk was full

    @property
    def commands(self) -> Sequence[tuple[str, str]]:
        return self.run_command.menu if self.run_command else ()

    async def receive(self, message: Message) -> None:
        sender, place = message.sender, message.place

        def take(tx: Tx) -> bool:
            is_new = tx.first_time(f"{place.room} {message.id}")
            return is_new and self.admission.lets_in(tx, message) and self.intake.receive(tx, message)

        try:
            await self.people.refresh()
            if await self.store.transact(take):
                self.work.spawn("signs of life", self._acknowledge(message))
        except NoRoom as error:
            welcome = self.people.admits(sender) and not self.admission.shut_out(
                sender, place, message.private
            )
            if welcome and message.addressed and not sender.bot:
                await self.disk_watch.tell(place, f"{NOT_TAKEN} {error}")
            raise  # so that the platform keeps it

    async def _acknowledge(self, message: Message) -> None:
        with suppress(Exception):
            async with asyncio.timeout(10):
                await self.channel.acknowledge(message)

    async def command(self, command: Command) -> Post | None:
        place, sender = command.place, command.sender
        await self.people.refresh()
        known = self.people.admits(sender) or self.people.may_approve(sender)
        if not self.run_command or (sender.bot and not known):
            return None
        # An owner's commands work in a blocked channel, or `allow here` could not.
        if self.admission.shut_out(sender, place, command.private) and not self.people.is_owner(sender):
            return None
        # In a chat that others can read, a stranger is answered once.
        key = f"{place.room} {command.id}" if known or command.discreet else f"stranger {sender.id}"
        refusal = (
            None
            if known
            else await self.store.transact(lambda tx: self.admission.turn_away(tx, sender, place))
        )
        if not await self._first_time(key, known):
            return None
        try:
            post, confidential = (refusal, False) if refusal else await self.run_command(command)
        except StoreError as error:
            post, confidential = Post(f"{NOT_SAVED} {error}", plain=True, outcome="failed"), False
        post = replace(post, text=self.redact(post.text), verbatim=self.redact(post.verbatim))
        if command.discreet:
            return post
        to = outbox.direct(sender.id) if confidential and not command.private else place
        posts = {place: Post("I have answered you in private.")} | {to: post}

        def send(tx: Tx) -> None:
            for where, what in reversed(posts.items()):
                outbox.send(tx, where, what)

        try:
            await self.store.transact(send)
        except NoRoom:
            for where, what in reversed(posts.items()):
                await self.disk_watch.send_unrecorded(where, what)
        return None

    async def _first_time(self, key: str, known: bool) -> bool:
        if key in self._unrecorded:
            return False
        try:
            return await self.store.transact(lambda tx: tx.first_time(key))
        except NoRoom:
            if not known:
                raise
            self._unrecorded.add(key)
            return True

    async def press(self, press: Press) -> str | Form:
        action, _, id = press.button.partition(":")
        await self.people.refresh()
        if self.people.blocks(press.sender.id):
            return NotAccepted("An owner has blocked you.")
        try:
            if action == "stop":
                await self.store.transact(lambda tx: self.decisions.stop(tx, press.sender, id))
                return "Stopped."
            return await self.decisions.decide(press.sender, id, action, press.text)
        except CannotDo as reason:
            return NotAccepted(clip(str(reason), 200))
        except NoRoom as error:
            return NotAccepted(clip(f"{NOT_SAVED} {error}", 200))

    async def react(self, place: Place, message: str, sender: Person, liked: bool | None) -> None:
        if self.people.blocks(sender.id):
            return
        rows = await self.store.read(queries.ANSWERED_TASK, place.room, message)
        if rows and (rows[0]["person"] == sender.id or self.people.is_owner(sender)):
            rating = None if liked is None else int(liked)
            await self.store.transact(lambda tx: tx.run(queries.RATE_TASK, rating, rows[0]["id"]))

    async def warn(self, text: str) -> None:
        await self.people.refresh()
        await self.store.transact(lambda tx: self.people.tell(tx, [OWNERS], text))

    async def load(self) -> dict[str, str]:
        return dict(map(tuple, await self.store.read(queries.NOTES, self._topic)))

    async def save(self, key: str, value: str | None) -> None:
        await self.store.transact(lambda tx: tx.set_note(self._topic, key, value))

    @property
    def _topic(self) -> str:
        return f"adapter {self.channel.name}"
