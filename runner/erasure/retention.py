"""The daily job that erases old words, where that is set, and always clears out old housekeeping."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveFloat

from .. import damage
from ..contracts.channel import Place
from ..contracts.config import Table
from ..contracts.text import counted
from ..journal import history, sources
from ..journal.events import Asked, Ended, Noted
from ..journal.tasks import IS_OPEN
from ..memory.cutting import is_typed
from ..memory.reach import batches
from ..memory.removal import Removal
from ..runtime import Runtime
from ..store import Row, Tx
from . import disk, scrub

log = logging.getLogger(__name__)

JOB = "retention:daily"
DAY = 86_400
ROWS = 1_000  # of housekeeping in a transaction
_SILENT = "MIN(erased) = 1 AND MAX(created) < ?"  # of a chat's tasks


class RetentionSettings(Table):
    days: PositiveFloat | None = None  # unset, words are kept
    overheard_days: PositiveFloat = 7
    seen_days: Annotated[float, Field(ge=30)] = 30  # a message delivered again after that is a new one


async def install(rt: Runtime, settings: RetentionSettings) -> None:
    async def job(key: str) -> None:
        await rt.store.transact(lambda tx: tx.set_timer(key, time.time() + DAY))
        await sweep(rt, settings, time.time())

    rt.hooks.jobs["retention"] = job
    # At every start too, so that a changed setting takes effect at once.
    await rt.store.transact(lambda tx: tx.set_timer(JOB, time.time()))


async def sweep(rt: Runtime, settings: RetentionSettings, now: float) -> None:
    overheard_days = min(settings.overheard_days, settings.days or settings.overheard_days)
    await _prune(rt, "seen", "key", "at < ? AND key NOT LIKE 'stranger %'", now - settings.seen_days * DAY)
    await _prune(rt, "api_requests", "key", "at < ?", now - settings.seen_days * DAY)
    await _prune(rt, "grants", "id", "expires < ?", now)
    removed = await _prune(rt, "overheard", "id", "at < ?", now - overheard_days * DAY)
    left = []
    if settings.days:
        cutoff = now - settings.days * DAY
        removed += await _prune(rt, "outbox", "id", "refusal IS NOT NULL AND created < ?", cutoff)
        at_rest = f"conversation NOT IN (SELECT conversation FROM tasks WHERE {IS_OPEN})"
        removed += await _prune(rt, "web_posts", "id", f"at < ? AND {at_rest}", cutoff)
        if erased := await _erase_tasks(rt, cutoff):
            log.info("erased the words of %s older than %g days", counted(erased, "task"), settings.days)
        removed += erased + await damage.expire(rt, cutoff)
        for (room,) in await rt.store.read(f"SELECT room FROM tasks GROUP BY room HAVING {_SILENT}", cutoff):
            left += await _remove_files(rt, room, cutoff)
    for path in left + (await disk.empty_log(rt) if removed else []):
        log.warning("%s could not be cleared, and may still hold erased words", path)


async def _prune(rt: Runtime, table: str, key: str, old: str, cutoff: float) -> int:
    batch = f"SELECT {key} FROM {table} WHERE {old} LIMIT {ROWS}"

    def delete(tx: Tx) -> int:
        return len(tx.run(f"DELETE FROM {table} WHERE {key} IN ({batch}) RETURNING 1", cutoff))

    count = 0
    while await rt.store.read(batch, cutoff):
        count += await rt.store.transact(delete)
    return count


async def _erase_tasks(rt: Runtime, cutoff: float) -> int:
    rows = await rt.store.read(
        f"SELECT id FROM tasks WHERE erased = 0 AND created < ? AND NOT {IS_OPEN}"
        f" AND NOT EXISTS (SELECT 1 FROM tasks AS up WHERE up.id = tasks.parent AND up.{IS_OPEN})"
        " ORDER BY created",
        cutoff,
    )
    if not (ids := [id for (id,) in rows]):
        return 0
    # A newer task that only shared their window has an age of its own. One that fetched them has a copy.
    copies = await Removal.begin(rt.store, windows=False)
    copies.going = set(ids)
    await copies.reach.from_tasks(ids)
    attached: defaultdict[str, set[str]] = defaultdict(set)
    for some in batches(copies.reach.tasks.values()):
        await rt.store.transact(partial(_weigh, copies=copies, tasks=some, attached=attached))
    await copies.sweep()
    for conversation, names in attached.items():
        await rt.store.transact(partial(scrub.unname, conversation=conversation, names=names))
    count = 0
    for some in batches(ids):
        count += await rt.store.transact(partial(scrub.tasks, ids=some))
    await rt.store.transact(copies.finish)
    await rt.store.transact(partial(scrub.leftovers, ids=ids))
    return count


def _weigh(tx: Tx, copies: Removal, tasks: Sequence[Row], attached: defaultdict[str, set[str]]) -> None:
    """Note what was fetched of the old tasks, what was attached to them, and what was typed in newer ones."""
    for task in tasks:
        old = task["id"] in copies.going
        holders = tx.run("SELECT task FROM sources WHERE source = ?", sources.of_task(task["id"]))
        fetched = old and any(holder not in copies.going for (holder,) in holders)
        for event in history(tx, task["id"]):
            if old and isinstance(event, Noted) and event.about == "attachment":
                attached[task["conversation"]].update(event.outside)
            if fetched and isinstance(event, Asked | Ended):
                copies.telltales.add(event.text)
            elif not old and isinstance(event, Asked) and is_typed(event):
                copies.telltales.spare(event.text, task["room"])


async def _remove_files(rt: Runtime, room: str, cutoff: float) -> list[Path]:
    place = Place.parse(room)
    if not (rt.home.workspace(place).exists() or rt.home.hidden(place).exists()):
        return []
    # Clearing the chats before this one took time, in which someone may have spoken here.
    silent = await rt.store.read(
        f"SELECT room FROM tasks WHERE room = ? GROUP BY room HAVING {_SILENT}", room, cutoff
    )
    return await disk.remove_files(rt, room) if silent else []
