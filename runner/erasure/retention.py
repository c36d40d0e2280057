"""The daily job that erases old words, where that is set, and always clears out old housekeeping."""

import logging
import time
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveFloat

from .. import damage
from ..channel import Place
from ..config import Table
from ..journal.tasks import IS_OPEN
from ..runtime import Runtime
from ..store import Tx
from ..text import counted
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
    count, after = 0, (0.0, "")
    while rows := await rt.store.read(
        "SELECT created, id FROM tasks WHERE erased = 0 AND created < ? AND (created, id) > (?, ?)"
        f" AND NOT EXISTS (SELECT 1 FROM tasks AS up WHERE up.id = tasks.parent AND up.{IS_OPEN})"
        " ORDER BY created, id LIMIT ?",
        *(cutoff, *after, scrub.BATCH),
    ):
        count += await rt.store.transact(partial(scrub.tasks, ids=[row["id"] for row in rows]))
        after = tuple(rows[-1])
    return count


async def _remove_files(rt: Runtime, room: str, cutoff: float) -> list[Path]:
    place = Place.parse(room)
    if not (rt.workspace(place).exists() or rt.sidecar(place).exists()):
        return []
    # Clearing the chats before this one took time, in which someone may have spoken here.
    silent = await rt.store.read(
        f"SELECT room FROM tasks WHERE room = ? GROUP BY room HAVING {_SILENT}", room, cutoff
    )
    return await disk.remove_files(rt, room) if silent else []
