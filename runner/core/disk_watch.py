"""Warns owners before the disk fills, and tells people when it has. By then the outbox cannot take a post."""

import asyncio
import logging
import secrets
import shutil
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..contracts.channel import Place, Post
from ..contracts.config import OWNERS
from ..delivery import outbox
from ..runtime import Runtime
from ..store import NoRoom, StoreError, Tx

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
_WAITING = """
    SELECT conversation FROM tasks WHERE status IN ('queued', 'working', 'background') AND parent IS NULL
    UNION SELECT place FROM outbox WHERE refusal IS NULL
"""


def low(folder: Path, margin: float = 1) -> str | None:
    """How much is free, if that is little."""
    disk = shutil.disk_usage(folder)
    return (
        f"{disk.free // 10**6:,} MB free"
        if disk.free < margin * min(LOW_BYTES, disk.total * LOW_SHARE)
        else None
    )


async def trouble(rt: Runtime) -> str | None:
    """What is wrong with the disk now. Only a write can tell that it is full."""
    try:
        await rt.store.transact(lambda tx: tx.set_note("health", "", str(time.time())))
    except NoRoom as error:
        return str(error)
    return (free := low(rt.home)) and f"nearly full, with {free}"


async def watch(rt: Runtime) -> None:
    faults: set[str] = set()
    news = asyncio.Event()

    def note(fault: str) -> None:
        faults.add(fault)
        news.set()

    rt.store.listen("no room", note)
    while True:
        news.clear()
        with suppress(StoreError, OSError):
            await (_tell_everyone(rt, faults.pop()) if faults else _look(rt))
        await asyncio.sleep(1)  # a full disk fails many writes a second
        with suppress(TimeoutError):
            async with asyncio.timeout(LOOK_EVERY):
                await news.wait()


async def _look(rt: Runtime) -> None:
    """Owners are warned once, and again only if there has been ample room in between."""
    warned = await rt.store.read("SELECT 1 FROM notes WHERE topic = 'disk low'")
    if warned and not low(rt.home, margin=1.5):
        await rt.store.transact(lambda tx: tx.set_note("disk low", "", None))
    elif not warned and (free := low(rt.home)):
        await rt.people.refresh()
        await rt.store.transact(partial(_warn, rt, free))
        log.warning("The disk that holds %s has only %s.", rt.home, free)


def _warn(rt: Runtime, free: str, tx: Tx) -> None:
    text = (
        f"The disk that holds sayso's data has only {free}. Make room on it soon: "
        f"when it is full, I cannot take messages. The data is in {rt.home}."
    )
    for owner in _owners(rt):
        outbox.send(tx, owner, Post(text, plain=True))
        tx.set_note("disk low", "", free)


def _owners(rt: Runtime) -> list[Place]:
    return [outbox.direct(owner) for owner in rt.people.with_dms(rt.people.expand([OWNERS]))]


async def _tell_everyone(rt: Runtime, fault: str) -> None:
    waiting = [Place.parse(address) for (address,) in await rt.store.read(_WAITING)]
    await asyncio.gather(
        *(tell(rt, place, f"{HELD} {fault}") for place in waiting if not place.chat.startswith("@")),
        *(tell(rt, owner, f"{STANDING} {fault}") for owner in _owners(rt)),
    )


async def tell(rt: Runtime, place: Place, text: str) -> None:
    """Say it there, unless it was said lately."""
    now, key = time.time(), f"{place} {text}"
    if now - rt.told.get(key, 0) > TELL_AGAIN:
        rt.told[key] = now
        await send_unrecorded(rt, place, Post(text, plain=True))


async def send_unrecorded(rt: Runtime, place: Place, post: Post) -> None:
    """One try, past the outbox."""
    if channel := rt.channels.get(place.platform):
        try:
            place = await outbox.resolve(channel, place)
            for part in channel.split(post):
                await channel.pace(place)
                async with asyncio.timeout(SEND_SECONDS):
                    await channel.send(place, part, secrets.token_hex(8))
        except Exception as error:
            log.warning("could not tell %s: %r", place, error)
