"""`ctx.schedules`: the reminders and jobs that one call's requester may see and change."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..contracts.config import Config
from ..contracts.redact import Redactor
from ..contracts.tool import Schedule, ToolError
from ..core.contexts import Caller
from ..core.intake import timezone
from ..journal import sources
from ..store import Store, Tx
from ..store.queries import schedules as sql
from . import stored
from .timing import Timing, shown

MOST_PER_PERSON = 50
SHORTEST_INTERVAL = 60  # seconds
LONGEST_TEXT, LONGEST_TIMING = 4_000, 200  # characters


@dataclass(frozen=True, repr=False)
class CallersSchedules:
    _config: Config
    _store: Store
    _redact: Redactor
    _caller: Caller

    async def add(self, text: str, when: str, job: bool = False) -> Schedule:
        """It has the call's id: a repeated call makes no second one, and erasure can tell what made it."""
        if not text.strip() or len(text) > LONGEST_TEXT or len(when) > LONGEST_TIMING:
            raise ToolError(f"text takes 1 to {LONGEST_TEXT:,} characters, and when {LONGEST_TIMING}.")
        caller, text, kind = self._caller, self._redact(text), "job" if job else "reminder"

        def run(tx: Tx) -> Schedule:
            if caller.counts["schedule"]:
                raise ToolError("One call can make only one schedule.")
            if tx.first_time(f"scheduled {caller.call}"):
                self._create(tx, kind, text, when)
            row = tx.one(sql.BY_ID, caller.call)
            made = stored.as_schedule(row) if row else Schedule(caller.call, kind, text, when, "It has run.")
            caller.counts["schedule"] += 1
            return made

        return await self._store.transact(run)

    async def list(self) -> Sequence[Schedule]:
        asked = self._caller.task.asked
        rows = await self._store.transact(
            lambda tx: stored.visible(tx, asked.person, asked.place, asked.private)
        )
        for row in rows:
            self._caller.has_read([sources.of_schedule(row["id"])], json.loads(row["outside"]))
        return [stored.as_schedule(row) for row in rows]

    async def cancel(self, id: str) -> None:
        asked, done = self._caller.task.asked, f"unscheduled {self._caller.next_key('cancel')}"

        def run(tx: Tx) -> None:
            if not tx.first_time(done):
                return
            here = stored.visible(tx, asked.person, asked.place, asked.private)
            if id not in (
                row["id"] for row in here if row["person"] == asked.person.id and not row["configured"]
            ):
                raise ToolError(f"This person has made no schedule {id!r} here. list_schedules shows them.")
            stored.delete(tx, id)

        await self._store.transact(run)
        self._caller.sources.discard(sources.of_schedule(id))

    def _create(self, tx: Tx, kind: str, text: str, when: str) -> None:
        id, asked, now = self._caller.call, self._caller.task.asked, time.time()
        person, zone = asked.person, timezone(tx, self._config, asked.person)
        try:
            timing = Timing.parse(when, zone, now)
        except ValueError as error:
            raise ToolError(f"{error}.") from None
        if not (due := timing.first(now)):
            raise ToolError(f"That time has passed. It is now {shown(now, timing.zone)}.")
        if timing.every and timing.every < SHORTEST_INTERVAL:
            raise ToolError(f"The shortest interval is {SHORTEST_INTERVAL} seconds.")
        if kind == "job" and asked.unattended:
            raise ToolError("An unattended run can set reminders, but not further jobs.")
        if len(tx.run(sql.MADE_BY, person.id)) >= MOST_PER_PERSON:
            raise ToolError(f"One person can have {MOST_PER_PERSON} schedules. Delete one first.")
        tx.insert(
            "schedules",
            id=id,
            person=person.id,
            name=person.name,
            guest=int(person.guest),
            conversation=str(asked.place),
            private=int(asked.private),
            kind=kind,
            text=text,
            outside=json.dumps(self._caller.untrusted_from),
            timing=when,
            timezone=zone.key,
            since=now,
        )
        stored.set_due(tx, id, due)
