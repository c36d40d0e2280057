"""Reminders and jobs: making them, from speech or from sayso.toml, and changing them."""

import json
import logging
import re
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ..approvals.people import TERMINAL, is_group
from ..contracts.channel import Person, Place
from ..contracts.config import Named, Table
from ..contracts.errors import SetupError
from ..contracts.tool import Context, ToolError
from ..delivery import outbox
from ..journal import replay
from ..runtime import Runtime
from ..store import Row, Tx
from . import firing
from .timing import Timing, shown

log = logging.getLogger(__name__)

MOST_PER_PERSON = 50
SHORTEST_INTERVAL = 60  # seconds
LONGEST_TEXT = 4_000  # characters


def _timing(text: str) -> str:
    Timing.parse(text, ZoneInfo("UTC"), time.time())
    return text


def _chat(text: str) -> str:
    if not re.fullmatch(r"[a-zA-Z]+:[^\s/@][^\s/]*(/\S+)?", text.strip()):
        raise ValueError(f"{text!r} is not a chat such as slack:C012AB or telegram:-1001234")
    platform, _, rest = text.strip().partition(":")
    return f"{platform.lower()}:{rest}"


def _as_text(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else value


class ScheduleSettings(Table):
    when: Annotated[str, BeforeValidator(_as_text), AfterValidator(_timing)]
    reminder: Annotated[str, Field(min_length=1)] | None = None  # posted as it is
    job: Annotated[str, Field(min_length=1)] | None = None  # given to the model
    conversation: Annotated[str, AfterValidator(_chat)] | None = None  # unset: the person's DM
    person: Named = TERMINAL

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.reminder is None) == (self.job is None):
            raise ValueError("set either reminder or job")
        if is_group(self.person) or ":" not in self.person:
            raise ValueError("person must be one account, such as slack:U012AB")
        if not self.conversation and self.person == TERMINAL:
            raise ValueError("set conversation, or person for their DM")
        return self


async def install(rt: Runtime, configured: Mapping[str, ScheduleSettings]) -> None:
    """Start firing, with the stored schedules brought into line with the configured ones."""
    named = {name.lower(): settings for name, settings in configured.items()}
    if len(named) < len(configured) or not all(re.fullmatch(r"[\w-]{1,40}", name) for name in named):
        raise SetupError("sayso.toml, schedules: each needs a name of its own, of letters, digits, - or _.")

    def run(tx: Tx) -> None:
        for (id,) in tx.run("SELECT id FROM schedules WHERE configured = 1"):
            if id not in named:
                firing.delete(tx, id)
        for id, settings in named.items():
            _configure(rt, tx, id, settings)

    await rt.store.transact(run)
    fires = firing.Firing(rt)
    rt.hooks.jobs["schedule"] = fires.ring
    rt.store.listen("ended", fires.ended)


def _configure(rt: Runtime, tx: Tx, id: str, settings: ScheduleSettings) -> None:
    place = Place.parse(settings.conversation) if settings.conversation else outbox.direct(settings.person)
    wanted = {
        "person": settings.person,
        "conversation": str(place),
        "private": int(not settings.conversation),
        "kind": "job" if settings.job else "reminder",
        "text": settings.job or settings.reminder,
        "timing": settings.when,
        "timezone": rt.config.timezone,
    }
    if place.platform not in rt.channels:
        log.warning("schedule %s cannot run here: %s is not set up", id, place.platform)
    before = tx.one("SELECT * FROM schedules WHERE id = ?", id)
    if before and all(before[key] == value for key, value in wanted.items()):
        return
    now = time.time()
    due = Timing.parse(settings.when, ZoneInfo(rt.config.timezone), now).first(now)
    if before and all(before[key] == wanted[key] for key in ("timing", "timezone")):
        due = before["due"]
    elif not due:
        log.warning("schedule %s will not run: %s has passed", id, settings.when)
    firing.delete(tx, id)
    kept = {key: before and before[key] for key in ("running", "paused", "paused_by")}
    tx.insert(
        "schedules", id=id, name="Schedule", guest=0, outside="[]", configured=1, since=now, **wanted, **kept
    )
    firing.set_due(tx, id, due)


def create(rt: Runtime, tx: Tx, ctx: Context, text: str, when: str, job: bool) -> str:
    """Returns the confirmation. The call's id is the schedule's, so a repeated call makes no second one."""
    id, person, now = ctx.call_id, ctx.person, time.time()
    if not tx.first_time(f"scheduled {id}"):
        row = tx.one("SELECT * FROM schedules WHERE id = ?", id)
        return f"Scheduled as {id}. {status(row) if row else 'It has run.'}"
    asked, zone = replay(tx, ctx.task_id).asked, rt.intake.timezone(tx, person)
    try:
        timing = Timing.parse(when, zone, now)
    except ValueError as error:
        raise ToolError(f"{error}.") from None
    if not (due := timing.first(now)):
        raise ToolError(f"That time has passed. It is now {shown(now, timing.zone)}.")
    if timing.every and timing.every < SHORTEST_INTERVAL:
        raise ToolError(f"The shortest interval is {SHORTEST_INTERVAL} seconds.")
    if job and asked.unattended:
        raise ToolError("An unattended run can set reminders, but not further jobs.")
    if tx.value("SELECT COUNT(*) FROM schedules WHERE person = ?", person.id) >= MOST_PER_PERSON:
        raise ToolError(f"One person can have {MOST_PER_PERSON} schedules. Delete one first.")
    tx.insert(
        "schedules",
        id=id,
        person=person.id,
        name=person.name,
        guest=int(person.guest),
        conversation=str(asked.place),
        private=int(asked.private),
        kind="job" if job else "reminder",
        text=rt.redact(text),
        outside=json.dumps(list(ctx._host.outside)),
        timing=when,
        timezone=zone.key,
        since=now,
    )
    firing.set_due(tx, id, due)
    return f"Scheduled as {id}. Next run: {shown(due, timing.zone)}."


def status(row: Row) -> str:
    if row["paused"]:
        return f"Paused: {row['paused']}."
    return f"Next run: {shown(row['due'], firing.timing(row).zone)}." if row["due"] else "No further run."


def visible(tx: Tx, person: str, place: Place, private: bool) -> list[Row]:
    """In a DM, all that the person made. In a group, those that run there. The soonest come first."""
    if private:
        rows = firing.select(tx, "person = ?", person)
    else:
        shared = firing.select(tx, "private = 0")
        rows = [row for row in shared if Place.parse(row["conversation"]).room == place.room]
    return sorted(rows, key=lambda row: (not row["due"], row["due"], row["id"]))


def changeable(rt: Runtime, tx: Tx, by: Person, id: str) -> Row | None:
    row = next(iter(firing.select(tx, "id = ?", id.lower())), None)
    return row if row and (row["person"] == by.id or rt.people.is_owner(by)) else None


def resume(tx: Tx, row: Row) -> None:
    """Runs that fell in the pause are dropped, unless it runs only once."""
    now, timing, due = time.time(), firing.timing(row), row["due"]
    tx.run(
        "UPDATE schedules SET paused = NULL, paused_by = NULL, failures = 0, since = ? WHERE id = ?",
        now,
        row["id"],
    )
    firing.set_due(tx, row["id"], (due and due < now and timing.following(due, now)) or due)


def set_timezone(tx: Tx, person: str, zone: str) -> None:
    """Their cron schedules move with them, but for those that name a zone."""
    tx.set_note("timezone", person, zone)
    for before in firing.select(tx, "person = ? AND configured = 0", person):
        row = tx.one("UPDATE schedules SET timezone = ? WHERE id = ? RETURNING *", zone, before["id"])
        timing = firing.timing(row)
        if timing.cron and timing.zone != firing.timing(before).zone:
            firing.set_due(tx, before["id"], timing.first(time.time()))


def erase(tx: Tx, person: str) -> int:
    """Delete a person's schedules and time zone. Returns how many schedules."""
    rows = tx.run("SELECT id FROM schedules WHERE person = ? AND configured = 0", person)
    for (id,) in rows:
        firing.delete(tx, id)
    tx.set_note("timezone", person, None)
    return len(rows)
