"""Delivers the outbox: in order within a place, each place on its own."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from ..channel import CannotTell, Channel, NotSent, Place, Post, Refused
from ..lanes import Lanes
from ..redact import Redactor
from ..store import Store, StoreError, Tx, read_patiently
from ..text import visible
from . import outbox
from .parcel import Parcel

log = logging.getLogger(__name__)

REPEAT = "Possible repeat: the connection broke as this was first sent."
NEXT_REPEATS = "Possible repeat: the connection broke as the next message was first sent."
MOST_DOUBTS = 10  # sends of unknown outcome, in a row, before a post is set aside
CALL_SECONDS = 120
FIRST_DELAY, LONGEST_DELAY = 0.25, 60.0  # seconds between tries


class Courier:
    def __init__(self, store: Store, channels: Mapping[str, Channel], redact: Redactor) -> None:
        self._store, self._channels, self._redact = store, channels, redact
        self._lanes = Lanes(self._drain)
        self._stalled: set[str] = set()  # places that are waiting to try again
        self._reconnected = {name: asyncio.Event() for name in channels}

    @property
    def delivering(self) -> bool:
        return bool(self._lanes.busy - self._stalled)

    def retry_now(self, platform: str) -> None:
        self._reconnected[platform].set()
        self._reconnected[platform] = asyncio.Event()

    async def run(self) -> None:
        async with self._lanes.open():
            self._store.listen("outbox", self._wake)
            unsent = "SELECT DISTINCT place FROM outbox WHERE refusal IS NULL"
            for (place,) in await read_patiently(self._store, unsent):
                self._wake(place)
            await asyncio.Future()

    def _wake(self, address: str) -> None:
        if Place.parse(address).platform in self._channels:
            self._lanes.wake(address)

    async def _drain(self, address: str) -> None:
        place, delay = Place.parse(address), FIRST_DELAY
        while True:
            reconnected = self._reconnected[place.platform]
            try:
                if not await self._deliver_next(self._channels[place.platform], place):
                    return
                delay = FIRST_DELAY
            except Exception as error:
                level = logging.DEBUG if isinstance(error, NotSent) else logging.WARNING
                log.log(level, "could not deliver to %s: %r", address, error)
                self._stalled.add(address)
                if isinstance(error, NotSent) and error.retry_after:
                    await asyncio.sleep(error.retry_after)
                else:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(delay):
                            await reconnected.wait()
                    delay = min(delay * 2, LONGEST_DELAY)
                self._stalled.discard(address)

    async def _deliver_next(self, channel: Channel, place: Place) -> bool:
        """Returns whether there is more."""
        parcel = await self._store.transact(lambda tx: Parcel.first(tx, str(place)))
        if not parcel:
            return False
        if parcel.parts and not parcel.taken:
            parts = _split(channel, parcel.parts[0])
            parcel.parts = parts[-1:] if parcel.mode == "update" else parts  # of streamed text, only the end
        try:
            await self._deliver(channel, await outbox.resolve(channel, place), parcel)
        except Refused as error:
            await self._refused(channel, parcel, self._redact(str(error)))
        waiting = "SELECT 1 FROM outbox WHERE place = ? AND refusal IS NULL LIMIT 1"
        return bool(await self._store.read(waiting, parcel.place))

    async def _deliver(self, channel: Channel, place: Place, parcel: Parcel) -> None:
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
                    parcel.arrived(await channel.send(place, parcel.parts[0], parcel.part_key))
            except NotSent:
                parcel.sending_since = None
                await self._store.transact(parcel.save)
                raise
        await self._keep(parcel)

    async def _keep(self, parcel: Parcel) -> None:
        # Forgetting that a send arrived would mean repeating it, so this outlasts a full disk.
        while True:
            with suppress(StoreError):
                return await self._store.transact(parcel.save)
            await asyncio.sleep(FIRST_DELAY)

    def _begin(self, tx: Tx, parcel: Parcel) -> bool:
        """Record the send, unless a newer post has taken the slot meanwhile."""
        if not tx.one("SELECT 1 FROM outbox WHERE id = ?", parcel.id):
            return False
        parcel.sending_since = time.time()
        parcel.save(tx)
        return True

    async def _replace(self, channel: Channel, place: Place, parcel: Parcel, message: str) -> None:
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
                parcel.arrived(message)

    async def _reconcile(self, channel: Channel, place: Place, parcel: Parcel, since: float) -> None:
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
            parcel.arrived(found)
        elif parcel.doubts + 1 >= MOST_DOUBTS:
            raise Refused(f"{MOST_DOUBTS} tries ended without an answer from the platform")
        else:
            parcel.sending_since, parcel.doubts = None, parcel.doubts + 1

    async def _refused(self, channel: Channel, parcel: Parcel, reason: str) -> None:
        part = parcel.parts[0] if parcel.parts else None
        parcel.sending_since = None
        if part and part.text and not part.plain:
            parcel.parts[:1] = _split(channel, replace(part, plain=True))
            return await self._keep(parcel)

        def set_aside(tx: Tx) -> None:
            parcel.shown, parcel.doubts = None, 0
            parcel.save(tx)
            tx.run("UPDATE outbox SET refusal = ?, slot = '', mode = 'last' WHERE id = ?", reason, parcel.id)
            if part and part.file:  # or people would look for it
                note = f"{visible(part.file.name)} could not be sent: {reason}"
                outbox.send(tx, Place.parse(parcel.place), Post(notes=(note,), answers=part.answers))

        log.warning("set aside a message to %s: %s", parcel.place, reason)
        await self._store.transact(set_aside)


def _split(channel: Channel, post: Post) -> list[Post]:
    """An adapter need only carry over what it draws."""
    parts = [
        replace(part, task=post.task, card=post.card, answers=post.answers, outcome="")
        for part in channel.split(post)
    ]
    return parts[:-1] + [replace(last, outcome=post.outcome) for last in parts[-1:]]
