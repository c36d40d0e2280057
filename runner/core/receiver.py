"""What an adapter hands over comes in here: messages, commands, presses and reactions."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from ..approvals import notices
from ..contracts.channel import Channel, Command, Form, Message, NotAccepted, Person, Place, Post, Press
from ..contracts.config import OWNERS
from ..contracts.errors import CannotDo
from ..contracts.text import clip
from ..delivery import outbox
from ..runtime import Runtime
from ..store import NoRoom, StoreError, Tx
from . import disk_watch

NOT_SAVED = "That could not be saved, so try it again later."


class Commands(Protocol):
    @property
    def menu(self) -> Sequence[tuple[str, str]]: ...

    async def __call__(self, command: Command) -> tuple[Post, bool]:
        """The answer, and whether it is for the sender's eyes alone."""


class Receiver:
    """All of `Inbox` but the connection's health."""

    def __init__(self, rt: Runtime, channel: Channel, commands: Commands | None) -> None:
        self._rt, self._channel, self._commands = rt, channel, commands
        self._unrecorded: set[str] = set()  # commands that were answered while the disk was full

    @property
    def commands(self) -> Sequence[tuple[str, str]]:
        return self._commands.menu if self._commands else ()

    async def receive(self, message: Message) -> None:
        rt = self._rt
        try:
            await rt.people.refresh()
            if await rt.store.transact(lambda tx: rt.intake.receive(tx, message)):
                rt.work.spawn("signs of life", self._acknowledge(message))
        except NoRoom as error:
            sender, place = message.sender, message.place
            welcome = rt.people.admits(sender) and not rt.admission.shut_out(sender, place, message.private)
            if welcome and message.addressed and not sender.bot:
                await rt.disk_watch.tell(place, f"{disk_watch.NOT_TAKEN} {error}")
            raise  # so that the platform keeps it

    async def _acknowledge(self, message: Message) -> None:
        with suppress(Exception):
            async with asyncio.timeout(10):
                await self._channel.acknowledge(message)

    async def command(self, command: Command) -> Post | None:
        rt, place, sender = self._rt, command.place, command.sender
        await rt.people.refresh()
        known = rt.people.admits(sender) or rt.people.may_approve(sender)
        if not self._commands or (sender.bot and not known):
            return None
        # An owner's commands work in a blocked channel, or `allow here` could not.
        if rt.admission.shut_out(sender, place, command.private) and not rt.people.is_owner(sender):
            return None
        # In a chat that others can read, a stranger is answered once.
        key = f"{place.room} {command.id}" if known or command.discreet else f"stranger {sender.id}"
        refusal = (
            None if known else await rt.store.transact(lambda tx: rt.admission.turn_away(tx, sender, place))
        )
        if not await self._first_time(key, known):
            return None
        try:
            post, confidential = (refusal, False) if refusal else await self._commands(command)
        except StoreError as error:
            post, confidential = Post(f"{NOT_SAVED} {error}", plain=True, outcome="failed"), False
        post = replace(post, text=rt.redact(post.text), verbatim=rt.redact(post.verbatim))
        if command.discreet:
            return post
        to = outbox.direct(sender.id) if confidential and not command.private else place
        posts = {place: Post("I have answered you in private.")} | {to: post}

        def send(tx: Tx) -> None:
            for where, what in reversed(posts.items()):
                outbox.send(tx, where, what)

        try:
            await rt.store.transact(send)
        except NoRoom:
            for where, what in reversed(posts.items()):
                await rt.disk_watch.send_unrecorded(where, what)
        return None

    async def _first_time(self, key: str, known: bool) -> bool:
        if key in self._unrecorded:
            return False
        try:
            return await self._rt.store.transact(lambda tx: tx.first_time(key))
        except NoRoom:
            if not known:
                raise
            self._unrecorded.add(key)
            return True

    async def press(self, press: Press) -> str | Form:
        rt, (action, _, id) = self._rt, press.button.partition(":")
        await rt.people.refresh()
        if rt.people.blocks(press.sender.id):
            return NotAccepted("An owner has blocked you.")
        try:
            if action in ("admit", "block"):
                return await rt.admission.decide(press.sender, id, action)
            if action == "stop":
                await rt.store.transact(lambda tx: rt.decisions.stop(tx, press.sender, id))
                return "Stopped."
            return await rt.decisions.decide(press.sender, id, action, press.text)
        except CannotDo as reason:
            return NotAccepted(clip(str(reason), 200))
        except NoRoom as error:
            return NotAccepted(clip(f"{NOT_SAVED} {error}", 200))

    async def react(self, place: Place, message: str, sender: Person, liked: bool | None) -> None:
        rows = await self._rt.store.read(
            "SELECT id, person FROM answers JOIN tasks ON id = task WHERE answers.room = ? AND message = ?",
            *(place.room, message),
        )
        if self._rt.people.blocks(sender.id):
            return
        if rows and (rows[0]["person"] == sender.id or self._rt.people.is_owner(sender)):
            values = (None if liked is None else int(liked), rows[0]["id"])
            await self._rt.store.transact(
                lambda tx: tx.run("UPDATE tasks SET accepted = ? WHERE id = ?", *values)
            )

    async def warn(self, text: str) -> None:
        people = self._rt.people
        await people.refresh()
        await self._rt.store.transact(lambda tx: notices.tell(people, tx, [OWNERS], text))

    async def load(self) -> dict[str, str]:
        rows = await self._rt.store.read("SELECT key, value FROM notes WHERE topic = ?", self._topic)
        return dict(map(tuple, rows))

    async def save(self, key: str, value: str | None) -> None:
        await self._rt.store.transact(lambda tx: tx.set_note(self._topic, key, value))

    @property
    def _topic(self) -> str:
        return f"adapter {self._channel.name}"
