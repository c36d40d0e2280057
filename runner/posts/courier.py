"""Delivers the outbox: in order within a place, each place on its own."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from ..channel import CannotTell, Channel, NotSent, Place, Post, Refused
from ..redact import Redactor
from ..store import Store, StoreError, Tx
from . import outbox

log = logging.getLogger(__name__)

REPEAT = "Possible repeat: the connection broke as this was first sent."
NEXT_REPEATS = "Possible repeat: the connection broke as the next message was first sent."
MOST_DOUBTS = 10  # sends of unknown outcome, in a row, before a post is set aside
CALL_SECONDS = 120


@dataclass
class _Parcel:
    """A row of the outbox. `parts` holds what is still to go."""

    id: int
    place: str
    slot: str
    mode: str
    key: str
    parts: list[Post]
    sent: int
    sending_since: float | None
    doubts: int
    shown: str | None  # the slot's message
    answer: tuple[str, str] | None = None  # a message just delivered, and the task that it ends

    @property
    def part_key(self) -> str:
        return f"{self.key}{self.sent}"

    def save(self, tx: Tx) -> None:
        if self.answer:
            tx.run(
                "INSERT INTO answers VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                Place.parse(self.place).room,
                *self.answer,
            )
        if not self.parts and not (self.shown and self.mode != "update"):
            tx.run("DELETE FROM outbox WHERE id = ?", self.id)
        else:
            tx.run(
                "UPDATE outbox SET taken = 1, parts = ?, sent = ?, sending_since = ?, doubts = ?"
                " WHERE id = ?",
                *(outbox.encode(self.parts), self.sent, self.sending_since, self.doubts, self.id),
            )
        if self.slot and self.shown:
            tx.run(
                "INSERT INTO shown VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                *(self.slot, self.place, self.shown, time.time()),
            )
        elif self.slot:
            tx.run("DELETE FROM shown WHERE slot = ? AND place = ?", self.slot, self.place)


class Courier:
    def __init__(self, store: Store, channels: Mapping[str, Channel], redact: Redactor) -> None:
        self._store, self._channels, self._redact = store, channels, redact
        self.workers: dict[str, asyncio.Task[None]] = {}
        self.stalled: set[str] = set()  # places that are waiting to try again
        self._due: set[str] = set()
        self._reconnected = {name: asyncio.Event() for name in channels}

    def retry_now(self, platform: str) -> None:
        self._reconnected[platform].set()
        self._reconnected[platform] = asyncio.Event()

    async def run(self) -> None:
        stopping = False
        async with asyncio.TaskGroup() as group:

            def wake(place: str) -> None:
                # When shutting down, the next start finds the post.
                if Place.parse(place).platform in self._channels and not stopping:
                    self._due.add(place)
                    if place not in self.workers:
                        self.workers[place] = group.create_task(self._work(place))

            self._store.listen("outbox", wake)
            try:
                for (place,) in await self._store.read(
                    "SELECT DISTINCT place FROM outbox WHERE refusal IS NULL"
                ):
                    wake(place)
                await asyncio.Future()
            finally:
                stopping = True

    async def _work(self, address: str) -> None:
        place, delay = Place.parse(address), 0.25
        channel = self._channels[place.platform]
        try:
            while address in self._due:
                self._due.discard(address)
                reconnected = self._reconnected[place.platform]
                try:
                    await self._deliver_next(channel, place)
                    delay = 0.25
                except Exception as error:
                    self._due.add(address)
                    self.stalled.add(address)
                    level = logging.DEBUG if isinstance(error, NotSent) else logging.WARNING
                    log.log(level, "could not deliver to %s: %r", address, error)
                    if isinstance(error, NotSent) and error.retry_after:
                        await asyncio.sleep(error.retry_after)
                    else:
                        with suppress(TimeoutError):
                            async with asyncio.timeout(delay):
                                await reconnected.wait()
                        delay = min(delay * 2, 60)
                    self.stalled.discard(address)
        finally:
            del self.workers[address]

    async def _deliver_next(self, channel: Channel, address: Place) -> None:
        parcel = await self._store.transact(lambda tx: self._take(tx, channel, str(address)))
        if not parcel:
            return
        try:
            place = address
            if address.chat.startswith("@"):
                place = await channel.direct(f"{address.platform}:{address.chat[1:]}")
            await self._deliver(channel, place, parcel)
        except Refused as error:
            await self._refused(channel, parcel, self._redact(str(error)))
        if await self._store.read(
            "SELECT 1 FROM outbox WHERE place = ? AND refusal IS NULL LIMIT 1", parcel.place
        ):
            self._due.add(parcel.place)

    def _take(self, tx: Tx, channel: Channel, place: str) -> _Parcel | None:
        row = tx.one("SELECT * FROM outbox WHERE place = ? AND refusal IS NULL ORDER BY id LIMIT 1", place)
        if not row:
            return None
        shown = tx.value("SELECT message FROM shown WHERE slot = ? AND place = ?", row["slot"], place)
        parts = outbox.decode(row["parts"])
        if parts and not row["taken"]:
            parts = _split(channel, parts[0])
            if row["mode"] == "update":
                parts = parts[-1:]  # of text still being streamed, only the end
        fields = {
            name: row[name] for name in ("id", "slot", "mode", "key", "sent", "sending_since", "doubts")
        }
        return _Parcel(place=place, parts=parts, shown=shown, **fields)

    async def _deliver(self, channel: Channel, place: Place, parcel: _Parcel) -> None:
        """Deal with the parcel's first part."""
        if parcel.shown:
            await self._replace(channel, place, parcel, parcel.shown)
        elif parcel.parts and parcel.sending_since:
            await self._reconcile(channel, place, parcel, parcel.sending_since)
        elif parcel.parts:
            await channel.pace(place)
            if not await self._store.transact(lambda tx: self._begin(tx, parcel)):
                return
            try:
                async with asyncio.timeout(CALL_SECONDS):
                    _arrived(parcel, await channel.send(place, parcel.parts[0], parcel.part_key))
            except NotSent:
                parcel.sending_since = None
                await self._store.transact(parcel.save)
                raise
        await self._keep(parcel)

    async def _keep(self, parcel: _Parcel) -> None:
        # Forgetting that a send arrived would mean repeating it, so this outlasts a full disk.
        while True:
            with suppress(StoreError):
                return await self._store.transact(parcel.save)
            await asyncio.sleep(0.25)

    def _begin(self, tx: Tx, parcel: _Parcel) -> bool:
        """Record the send, unless a newer post has taken the slot meanwhile."""
        if not tx.one("SELECT 1 FROM outbox WHERE id = ?", parcel.id):
            return False
        parcel.sending_since = time.time()
        parcel.save(tx)
        return True

    async def _replace(self, channel: Channel, place: Place, parcel: _Parcel, message: str) -> None:
        part = parcel.parts[0] if parcel.parts and parcel.mode != "anew" else None
        await channel.pace(place)
        try:
            async with asyncio.timeout(CALL_SECONDS):
                await channel.edit(place, message, part)
        except Refused:
            parcel.shown = None  # deleted or out of reach, so the part goes as a new message
            if part:
                with suppress(Exception):
                    await channel.edit(place, message, None)
        except NotSent:
            raise
        except Exception:
            parcel.doubts += 1
            if parcel.doubts < MOST_DOUBTS:
                await self._keep(parcel)
                raise
            parcel.shown, parcel.doubts = None, 0  # so the part goes as a new message
        else:
            parcel.shown = None
            if part:
                _arrived(parcel, message)

    async def _reconcile(self, channel: Channel, place: Place, parcel: _Parcel, since: float) -> None:
        part = parcel.parts[0]
        try:
            async with asyncio.timeout(CALL_SECONDS):
                found = await channel.find(place, part, parcel.part_key, since)
        except (CannotTell, Refused):
            found = None
            if not {REPEAT, NEXT_REPEATS} & set(part.notes):
                marked = [] if part.file else _split(channel, replace(part, notes=(*part.notes, REPEAT)))
                parcel.parts[:1] = marked if len(marked) == 1 else [Post(notes=(NEXT_REPEATS,)), part]
        if found:
            _arrived(parcel, found)
        elif parcel.doubts + 1 >= MOST_DOUBTS:
            raise Refused(f"{MOST_DOUBTS} tries ended without an answer from the platform")
        else:
            parcel.sending_since, parcel.doubts = None, parcel.doubts + 1

    async def _refused(self, channel: Channel, parcel: _Parcel, reason: str) -> None:
        part = parcel.parts[0] if parcel.parts else None
        parcel.sending_since = None
        if part and part.text and not part.plain:
            parcel.parts[:1] = _split(channel, replace(part, plain=True))
            return await self._keep(parcel)

        def set_aside(tx: Tx) -> None:
            parcel.shown, parcel.doubts = None, 0
            parcel.save(tx)
            tx.run("UPDATE outbox SET refusal = ?, slot = '', mode = 'last' WHERE id = ?", reason, parcel.id)

        log.warning("set aside a message to %s: %s", parcel.place, reason)
        await self._store.transact(set_aside)


def _split(channel: Channel, post: Post) -> list[Post]:
    """An adapter need only carry over what it draws."""
    parts = [replace(part, task=post.task, card=post.card, outcome="") for part in channel.split(post)]
    return parts[:-1] + [replace(last, outcome=post.outcome) for last in parts[-1:]]


def _arrived(parcel: _Parcel, message: str) -> None:
    last = parcel.parts[-1]
    parcel.answer = (message, last.task) if last.task and last.outcome else None
    parcel.parts, parcel.sent = parcel.parts[1:], parcel.sent + 1
    parcel.sending_since, parcel.doubts = None, 0
    parcel.shown = message if parcel.mode == "update" else None
