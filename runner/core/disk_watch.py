"""Warns owners before the disk fills, and tells people when it has. By then the outbox cannot take a post."""

import asyncio
import logging
import secrets
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..approvals.people import People
from ..contracts.channel import Channel, Place, Post
from ..contracts.config import OWNERS
from ..delivery import outbox
from ..store import NoRoom, Store, StoreError, Tx
from ..store.home import Home
from ..store.queries import loop as queries

log = logging.getLogger(__name__)

LOW_BYTES, LOW_SHARE = 1_000 * 10**6, 0.1  # the disk is low when it is under both
LOOK_EVERY = 30  # seconds
TELL_AGAIN = 600
SEND_SECONDS = 10

NOT_TAKEN = (
    "I cannot take messages just now. If I have not answered once this is put right, send yours again."
)
HELD = "I have had to pause here. Nothing is lost, and I will go on by myself."
STANDING = "I cannot work just now, and will go on by myself once I can."


def low(folder: Path, margin: float = 1) -> str | None:
    """How much is free, if that is little."""
    disk = shutil.disk_usage(folder)
    return (
        f"{disk.free // 10**6:,} MB free"
        if disk.free < margin * min(LOW_BYTES, disk.total * LOW_SHARE)
        else None
    )


@dataclass(frozen=True)
class DiskWatch:
    store: Store
    people: People
    home: Home
    channels: Mapping[str, Channel]
    told: dict[str, float] = field(default_factory=dict)  # when each chat last heard of it

    async def trouble(self) -> str | None:
        """What is wrong with the disk now. Only a write can tell that it is full."""
        try:
            await self.store.transact(lambda tx: tx.set_note("health", "", str(time.time())))
        except NoRoom as error:
            return str(error)
        return (free := low(self.home.root)) and f"nearly full, with {free}"

    async def watch(self) -> None:
        faults: set[str] = set()
        news = asyncio.Event()

        def note(fault: str) -> None:
            faults.add(fault)
            news.set()

        self.store.listen("no room", note)
        while True:
            news.clear()
            with suppress(StoreError, OSError):
                await (self._tell_everyone(faults.pop()) if faults else self._look())
            await asyncio.sleep(1)  # a full disk fails many writes a second
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_EVERY):
                    await news.wait()

    async def _look(self) -> None:
        """Owners are warned once, and again only if there has been ample room in between."""
        warned = await self.store.read(queries.WARNED_OF_DISK)
        if warned and not low(self.home.root, margin=1.5):
            await self.store.transact(lambda tx: tx.set_note("disk low", "", None))
        elif not warned and (free := low(self.home.root)):
            await self.people.refresh()
            await self.store.transact(partial(self._warn, free))
            log.warning("The disk that holds %s has only %s.", self.home.root, free)

    def _warn(self, free: str, tx: Tx) -> None:
        text = (
            f"The disk that holds sayso's data has only {free}. Make room on it soon: "
            f"when it is full, I cannot take messages. The data is in {self.home.root}."
        )
        for owner in self._owners():
            outbox.send(tx, owner, Post(text, plain=True))
            tx.set_note("disk low", "", free)

    def _owners(self) -> list[Place]:
        return [outbox.direct(owner) for owner in self.people.with_dms(self.people.expand([OWNERS]))]

    async def _tell_everyone(self, fault: str) -> None:
        waiting = [Place.parse(address) for (address,) in await self.store.read(queries.PLACES_THAT_WAIT)]
        await asyncio.gather(
            *(self.tell(place, f"{HELD} {fault}") for place in waiting if not place.chat.startswith("@")),
            *(self.tell(owner, f"{STANDING} {fault}") for owner in self._owners()),
        )

    async def tell(self, place: Place, text: str) -> None:
        """Say it there, unless it was said lately."""
        now, key = time.time(), f"{place} {text}"
        if now - self.told.get(key, 0) > TELL_AGAIN:
            self.told[key] = now
            await self.send_unrecorded(place, Post(text, plain=True))

    async def send_unrecorded(self, place: Place, post: Post) -> None:
        """One try, past the outbox."""
        if channel := self.channels.get(place.platform):
            try:
                place = await outbox.resolve(channel, place)
                for part in channel.split(post):
                    await channel.pace(place)
                    async with asyncio.timeout(SEND_SECONDS):
                        await channel.send(place, part, secrets.token_hex(8))
            except Exception as error:
                log.warning("could not tell %s: %r", place, error)
