"""What happens when a schedule's timer rings. A run starts in the transaction that moves the timer on."""

import json
import re
import time
from contextlib import suppress
from zoneinfo import ZoneInfo

from ..approvals.people import TERMINAL
from ..contracts.channel import Message, NotSent, Person, Place, PlatformRefused, Post
from ..contracts.config import OWNERS
from ..delivery import outbox
from ..journal import replay
from ..journal.tasks import OPEN
from ..runtime import Runtime
from ..store import Row, Tx, Unreadable
from .timing import Timing, shown

MOST_FAILURES = 3  # in a row
LATE_AFTER = 120  # seconds
LOOK_AGAIN = 2  # seconds, while a platform is not there to ask


def timer(id: str) -> str:
    return f"schedule:{id}"


def set_due(tx: Tx, id: str, due: float | None) -> None:
    paused = tx.value("UPDATE schedules SET due = ? WHERE id = ? RETURNING paused", due, id)
    tx.set_timer(timer(id), None if paused else due)


def pause(tx: Tx, id: str, why: str, by: str | None = None) -> None:
    tx.run("UPDATE schedules SET paused = ?, paused_by = ? WHERE id = ?", why, by, id)
    tx.set_timer(timer(id), None)


def delete(tx: Tx, id: str) -> None:
    tx.run("DELETE FROM schedules WHERE id = ?", id)
    tx.set_timer(timer(id), None)


def timing(row: Row) -> Timing:
    try:
        return Timing.parse(row["timing"], ZoneInfo(row["timezone"]), row["since"])
    except (ValueError, LookupError, TypeError, OSError):
        raise Unreadable("its time or time zone makes no sense") from None


def checked(row: Row) -> Row:
    """The row, if all that a run needs of it can be read."""
    timing(row)
    with suppress(ValueError, TypeError):
        sources = json.loads(row["outside"])
        if (
            isinstance(sources, list)
            and all(isinstance(each, str) for each in (*sources, row["text"]))
            and row["kind"] in ("reminder", "job")
            and re.fullmatch(r"[a-z]+:.+", row["conversation"])
            and isinstance(row["due"], float | None)
        ):
            return row
    raise Unreadable("its content is garbled")


def select(tx: Tx, where: str, *values: object) -> list[Row]:
    return [checked(row) for row in tx.run(f"SELECT * FROM schedules WHERE {where}", *values)]


class Firing:
    def __init__(self, rt: Runtime) -> None:
        self._rt = rt
        self._runs: dict[str, str] = {}  # timers by task, only to hear of an ending before the next ring

    def ended(self, task: str) -> None:
        if key := self._runs.pop(task, None):
            self._rt.work.spawn(key, self._rt.store.transact(lambda tx: tx.wake(key)))

    async def ring(self, key: str) -> None:
        rt, id = self._rt, key.partition(":")[2]
        groups_known = await rt.people.refresh()
        rows = await rt.store.transact(lambda tx: select(tx, "id = ?", id))
        if not rows:
            return await rt.store.transact(lambda tx: tx.set_timer(key, None))
        place = Place.parse(rows[0]["conversation"])
        if rt.work.closing or place.platform not in rt.channels:
            return  # it is left to a process that serves that platform
        try:
            place = await outbox.resolve(rt.channels[place.platform], place)
        except NotSent:
            return await rt.store.transact(lambda tx: tx.set_timer(key, time.time() + LOOK_AGAIN))
        except PlatformRefused:
            return await rt.store.transact(lambda tx: self._give_up(tx, id, "its DM cannot be opened"))
        await rt.store.transact(lambda tx: self._tend(tx, id, place, groups_known))

    def _tend(self, tx: Tx, id: str, place: Place, groups_known: bool) -> None:
        """Whatever holds a run back leaves its timer ringing."""
        rt, now = self._rt, time.time()
        row = tx.one("SELECT * FROM schedules WHERE id = ?", id)
        if not row or (row["running"] and not self._settle(tx, row)) or row["paused"]:
            return
        if row["due"] is None or row["due"] > now:
            return tx.set_timer(timer(id), row["due"])
        if tx.note("paused"):
            return
        person = Person(row["person"], row["name"], bool(row["guest"]), timezone=row["timezone"])
        if not rt.people.admits(person) and not groups_known:
            tx.set_timer(timer(id), now + LOOK_AGAIN)
        elif not rt.people.admits(person):
            pause(tx, id, "its creator is no longer admitted")
        elif not row["private"] and rt.people.blocks(place.room):
            pause(tx, id, "its channel is blocked")
        elif _refusals(tx, row, place) >= MOST_FAILURES:
            self._give_up(tx, id, "its posts cannot be delivered")
        else:
            self._fire(tx, row, person, place, now)

    def _settle(self, tx: Tx, row: Row) -> bool:
        """Count the last run's outcome. Returns whether another may follow."""
        id, task = row["id"], row["running"]
        status = tx.value("SELECT status FROM tasks WHERE id = ?", task)
        if status in OPEN:
            self._runs[task] = timer(id)
            return False
        failures = row["failures"] + 1 if status in ("failed", "limit", "expired") else 0
        tx.run("UPDATE schedules SET running = NULL, failures = ? WHERE id = ?", failures, id)
        if failures >= MOST_FAILURES:
            ended = replay(tx, task).ended
            # What went wrong in a DM is for that DM.
            cause = ended.text if ended and not row["private"] else ""
            self._give_up(tx, id, f"it failed {failures} times in a row", f"Last was task {task}. {cause}")
        return failures < MOST_FAILURES

    def _fire(self, tx: Tx, row: Row, person: Person, place: Place, now: float) -> None:
        rt, id, when = self._rt, row["id"], timing(row)
        late = f", late: it was due {shown(row['due'], when.zone)}" if now - row["due"] > LATE_AFTER else ""
        details = {"outside": tuple(json.loads(row["outside"])), "footnote": f"schedule {id}{late}"}

        def message(text: str) -> Message:
            return Message(place, f"{timer(id)} {row['due']}", person, text, bool(row["private"]))

        if row["kind"] == "reminder":
            label = "" if row["configured"] else "Reminder: "
            notify = () if row["configured"] or row["private"] else (person.id,)
            rt.intake.announce(tx, message(label + row["text"]), notify, **details)
        else:
            text = f"[Schedule {id} runs now{late}. Do this once; it is already scheduled.]\n{row['text']}"
            task = rt.intake.submit(tx, message(text), unattended=True, alone=True, **details)
            tx.run("UPDATE schedules SET running = ? WHERE id = ?", task, id)
            self._runs[task] = timer(id)
        if (due := when.following(row["due"], now)) or row["configured"]:
            set_due(tx, id, due)
        else:
            delete(tx, id)

    def _give_up(self, tx: Tx, id: str, why: str, detail: str = "") -> None:
        """Pause it, and tell its creator and one owner, each once and in their DM."""
        rt = self._rt
        creator = tx.value("SELECT person FROM schedules WHERE id = ? AND paused IS NULL", id)
        if not creator:
            return
        pause(tx, id, why)
        owners = rt.people.with_dms(rt.people.expand([OWNERS]))
        owner = creator if creator in owners else min(owners, default=creator)
        text = (
            f"I paused schedule {id}: {why}. {detail}".strip()
            + f"\nTo go on, use my command: schedules resume {id}"
        )
        for person in {creator, owner} - {TERMINAL}:
            outbox.send(tx, outbox.direct(person), Post(text, plain=True, notes=(f"made by {creator}",)))


def _refusals(tx: Tx, row: Row, place: Place) -> int:
    """How many of its posts the platform has turned down, as when the bot was removed from the chat."""
    refused = tx.run(
        "SELECT parts FROM outbox WHERE place = ? AND refusal IS NOT NULL AND created >= ?",
        *(str(place), row["since"]),
    )
    answered = (id for (parts,) in refused for post in outbox.decode(parts)[:1] for id in post.answers)
    return sum(id.startswith(f"{timer(row['id'])} ") for id in answered)
