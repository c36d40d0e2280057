"""One platform's connection: the `Inbox` that its adapter talks to, kept alive with backoff."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Protocol

from . import admission, decisions, intake
from .channel import Channel, Command, Form, Message, Person, Place, Post, Press, Refused
from .decisions import Declined
from .posts import outbox
from .posts.courier import Courier
from .runtime import Runtime
from .store import StoreError, Tx
from .text import clip

log = logging.getLogger(__name__)

STABLE_AFTER = 60  # seconds connected, after which earlier tries are forgotten
FREE_TRIES = 3  # a restart or two should not have to wait


class Commands(Protocol):
    @property
    def listing(self) -> Sequence[tuple[str, str]]: ...

    async def __call__(self, command: Command) -> tuple[Post, bool]:
        """The answer, and whether it is for the sender's eyes alone."""


class Connection:
    def __init__(self, rt: Runtime, channel: Channel, courier: Courier, commands: Commands | None) -> None:
        self._rt, self._channel, self._courier, self._commands = rt, channel, courier, commands
        self.fault: str | None = "connecting"
        self.since = time.time()
        self._meeting: asyncio.Task[None] | None = None
        rt.people.consult(rt.store)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(await self._count_try())
            forget = asyncio.create_task(self._forget_tries())
            try:
                await self._channel.listen(self)
                self.disconnected("the connection closed")
            except Exception as error:
                self.disconnected(str(error) if isinstance(error, Refused) else repr(error))
                await asyncio.sleep(
                    self._rt.config.limits.reconnect_seconds if isinstance(error, Refused) else 1
                )
            finally:
                forget.cancel()
                if self._meeting:
                    self._meeting.cancel()
                self._meeting = None

    async def _count_try(self) -> float:
        """How long to wait first. The count is stored, so that a crash loop backs off too."""
        tries = FREE_TRIES
        with suppress(StoreError):
            tries = int(await self._rt.store.transact(lambda tx: tx.note("tries", self._channel.name)) or 0)
            await self._rt.store.transact(lambda tx: tx.set_note("tries", self._channel.name, str(tries + 1)))
        wait: float = 0 if tries < FREE_TRIES else 2 ** min(tries - FREE_TRIES, 20)
        if wait := min(wait, self._rt.config.limits.reconnect_seconds):
            log.warning("%s: %d short connections in a row; waiting %g s", self._channel.name, tries, wait)
        return wait

    async def _forget_tries(self) -> None:
        while self.fault or time.time() - self.since < STABLE_AFTER:
            await asyncio.sleep(STABLE_AFTER / 4)
        await self.forgive()

    async def forgive(self) -> None:
        with suppress(StoreError):
            await self._rt.store.transact(lambda tx: tx.set_note("tries", self._channel.name, None))

    def connected(self) -> None:
        if self.fault:
            log.info("%s is connected", self._channel.name)
            self.fault, self.since = None, time.time()
            self._meeting = self._meeting or asyncio.create_task(self._open_dms())
        self._courier.retry_now(self._channel.name)

    async def _open_dms(self) -> None:
        """A platform may not list DMs, so a first message sent during downtime is found only this way."""
        with suppress(StoreError):
            await self._rt.people.refresh()
        for person in self._rt.people.named_on(self._channel.name):
            with suppress(Exception):
                if not await self._rt.store.read(
                    "SELECT 1 FROM notes WHERE topic = 'met' AND key = ?", person
                ):
                    await self._channel.direct(person)
                    await self._rt.store.transact(partial(Tx.set_note, topic="met", key=person, value=""))

    def disconnected(self, reason: str) -> None:
        reason = self._rt.redact(reason)
        if reason != self.fault:
            log.warning("%s is down: %s", self._channel.name, reason)
        self.since = self.since if self.fault else time.time()
        self.fault = reason

    @property
    def commands(self) -> Sequence[tuple[str, str]]:
        return self._commands.listing if self._commands else ()

    async def receive(self, message: Message) -> None:
        rt = self._rt
        await rt.people.refresh()
        if await rt.store.transact(lambda tx: intake.receive(rt, tx, message)):
            rt.spawn("signs of life", self._acknowledge(message))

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
        if admission.shut_out(rt, sender, place, command.private) and not rt.people.is_owner(sender):
            return None
        if not known:
            await rt.store.transact(lambda tx: admission.ask_owners(rt, tx, sender, place))
        key = f"{place.room} {command.id}" if known or command.discreet else f"stranger {sender.id}"
        if not await rt.store.transact(lambda tx: tx.first_time(key)):
            return None
        post, confidential = (
            await self._commands(command) if known else (Post(admission.stranger(rt, sender)), False)
        )
        post = replace(post, text=rt.redact(post.text), verbatim=rt.redact(post.verbatim))
        if command.discreet:
            return post
        to = outbox.direct(sender.id) if confidential and not command.private else place
        await rt.store.transact(lambda tx: outbox.send(tx, to, post))
        if to != place:
            await rt.store.transact(
                lambda tx: outbox.send(tx, place, Post("I have answered you in private."))
            )
        return None

    async def press(self, press: Press) -> str | Form:
        rt, (action, _, id) = self._rt, press.button.partition(":")
        await rt.people.refresh()
        if rt.people.blocks(press.sender.id):
            return "An owner has blocked you."
        try:
            if action in ("admit", "block"):
                return await admission.decide(rt, press.sender, id, action)
            if action == "stop":
                await rt.store.transact(lambda tx: decisions.stop(rt, tx, press.sender, id))
                return "Stopped."
            return await decisions.decide(rt, press.sender, id, action, press.text)
        except Declined as reason:
            return clip(str(reason), 200)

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

    async def load(self) -> dict[str, str]:
        rows = await self._rt.store.read("SELECT key, value FROM notes WHERE topic = ?", self._topic)
        return dict(map(tuple, rows))

    async def save(self, key: str, value: str | None) -> None:
        await self._rt.store.transact(lambda tx: tx.set_note(self._topic, key, value))

    @property
    def _topic(self) -> str:
        return f"adapter {self._channel.name}"
