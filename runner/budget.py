"""The ledger. The most that a call can cost is reserved before it, and settled after."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from .channel import Place, Post
from .config import OWNERS
from .journal.tasks import Task
from .model import Usage
from .people import TERMINAL
from .posts import outbox
from .runtime import Runtime
from .store import Tx

Cap = Literal["task_usd", "person_daily_usd", "daily_usd", "task_tokens"]
EVERYONE = "*"
LEAST_OUTPUT = 1_024
WARN_AT = 0.8
POLL = 0.1  # seconds between looks, while others' reservations hold a task back


@dataclass(frozen=True)
class Reservation:
    charge: int
    output: int  # the cap to ask with


@dataclass(frozen=True)
class Shortfall:
    cap: Cap
    limit: float
    passing: bool = False  # only because of reservations, which will soon be settled

    def __str__(self) -> str:
        if self.cap == "task_tokens":
            return f"The next step could take this task past its limit of {self.limit:,.0f} tokens."
        whose = {
            "task_usd": "this task past its limit",
            "person_daily_usd": "you past your daily limit",
            "daily_usd": "today's spending past its limit",
        }
        return f"The next step could take {whose[self.cap]} of {dollars(self.limit)}."


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.1 or usd == round(usd, 2) else f"${usd:.4f}"


def today(rt: Runtime) -> str:
    return datetime.now(ZoneInfo(rt.config.timezone)).date().isoformat()


def cap(rt: Runtime, tx: Tx, name: Cap) -> float:
    """As an owner last set it with `budget`, or else as configured."""
    return float(tx.note("cap", name) or getattr(rt.config.limits, name))


def spent_today(rt: Runtime, tx: Tx) -> float:
    return _spending(tx, today(rt), EVERYONE)[0]


def task_cost(tx: Tx, task: str) -> float:
    return float(tx.value("SELECT COALESCE(SUM(usd), 0) FROM charges WHERE task = ?", task))


def reserve_model(
    rt: Runtime, tx: Tx, task: Task, model: str, input: int, purpose: str
) -> Reservation | Shortfall:
    """Reserve the input and as much output as fits, down to a floor."""
    output = rt.config.limits.output_tokens
    floor = min(output, LEAST_OUTPUT)
    allowances = _allowances(rt, tx, task, own=purpose != "summary")
    if not rt.prices.ceiling(model, input, output):
        used = tx.value("SELECT COALESCE(SUM(input + output), 0) FROM charges WHERE task = ?", task.root)
        limit = rt.config.limits.task_tokens
        output = output if purpose == "summary" else min(output, limit - used - input)
        if output < floor:
            return Shortfall("task_tokens", limit)
    elif shortfall := _shortfall(allowances, rt.prices.ceiling(model, input, output)):
        least = rt.prices.ceiling(model, input, floor)
        # Waiting for others to settle is better than a reply cut short.
        if shortfall.passing or (shortfall := _shortfall(allowances, least)):
            return shortfall
        room = min(limit - used for _, limit, used, _ in allowances)
        most = rt.prices.ceiling(model, input, output)
        output = floor + int((output - floor) * (room - least) / (most - least))
    usd = rt.prices.ceiling(model, input, output)
    return Reservation(_charge(rt, tx, task, purpose, model, "", Usage(input, output), usd), output)


def charge_tool(rt: Runtime, tx: Tx, task: Task, tool: str, usd: float) -> Shortfall | None:
    if shortfall := _shortfall(_allowances(rt, tx, task), usd):
        return shortfall
    _settle(rt, tx, _charge(rt, tx, task, "tool", "", tool, Usage(), usd), Usage(), usd)
    return None


def close(rt: Runtime, tx: Tx, charge: int, model: str, usage: Usage | None) -> float:
    """Settle a model call, and return its cost. Without its usage, the reservation stands."""
    if usage is None:
        write_off(tx, charge)
        return 0.0
    usd = rt.prices.cost(model, usage) or 0.0
    _settle(rt, tx, charge, usage, usd)
    return usd


def _settle(rt: Runtime, tx: Tx, charge: int, usage: Usage, usd: float) -> None:
    row = tx.one("SELECT * FROM charges WHERE id = ?", charge)
    assert row
    tx.run(
        "UPDATE charges SET status = 'settled', input = ?, output = ?, cached = ?, cache_write = ?, usd = ?"
        " WHERE id = ?",
        *(usage.input, usage.output, usage.cached, usage.cache_write, usd, charge),
    )
    _add(tx, row["day"], row["person"], usd - row["usd"])
    if usd:
        _warn_of_day(rt, tx, row["day"], row["person"])
        _warn_of_task(rt, tx, row["task"])


def extend(rt: Runtime, tx: Tx, task: Task) -> None:
    more = float(tx.note("extended", task.root) or 0) + cap(rt, tx, "task_usd")
    tx.set_note("extended", task.root, str(more))


def write_off(tx: Tx, charge: int) -> None:
    """Nobody knows what the call cost, so all that was reserved stays charged."""
    tx.run("UPDATE charges SET status = 'unknown' WHERE id = ? AND status = 'reserved'", charge)


_Allowance = tuple[Cap, float, float, float]  # the cap, its limit, what is used, and how much of it reserved


def _allowances(rt: Runtime, tx: Tx, task: Task, own: bool = True) -> list[_Allowance]:
    day, human = today(rt), rt.people.human(task.person.id)
    allowances = [
        (name, cap(rt, tx, name), *_spending(tx, day, person)) for name, person in _daily_caps(human)
    ]
    if own:
        limit = _task_cap(rt, tx, task.root)
        # A child shares its cap with others that run beside it.
        reserved = tx.value("SELECT SUM(usd) FROM charges WHERE task = ? AND status = 'reserved'", task.root)
        allowances.append(
            ("task_usd", limit, task_cost(tx, task.root), (task.asked.parent and reserved) or 0)
        )
    return allowances


def _daily_caps(human: str) -> list[tuple[Cap, str]]:
    return [("daily_usd", EVERYONE), ("person_daily_usd", human)]


def _shortfall(allowances: list[_Allowance], usd: float) -> Shortfall | None:
    shortfalls = [
        Shortfall(name, limit, passing=used - reserved + usd <= limit)
        for name, limit, used, reserved in allowances
        if used + usd > limit + 1e-9
    ]
    return min(shortfalls, key=lambda shortfall: shortfall.passing, default=None)


def _spending(tx: Tx, day: str, person: str) -> tuple[float, float]:
    used = tx.value("SELECT usd FROM spending WHERE day = ? AND person = ?", day, person)
    reserved = tx.value(
        "SELECT SUM(usd) FROM charges INDEXED BY charges_reserved"
        " WHERE status = 'reserved' AND day = ? AND ? IN (person, ?)",
        *(day, person, EVERYONE),
    )
    return used or 0.0, reserved or 0.0


def _charge(
    rt: Runtime, tx: Tx, task: Task, purpose: str, model: str, tool: str, usage: Usage, usd: float
) -> int:
    day, human = today(rt), rt.people.human(task.person.id)
    _add(tx, day, human, usd)
    charge: int = tx.value(
        "INSERT INTO charges (task, person, day, at, purpose, model, tool, status, input, output, usd)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, 'reserved', ?, ?, ?) RETURNING id",
        *(task.root, human, day, time.time(), purpose, model, tool, usage.input, usage.output, usd),
    )
    return charge


def _add(tx: Tx, day: str, human: str, usd: float) -> None:
    for person in (human, EVERYONE) if usd else ():
        tx.run(
            "INSERT INTO spending VALUES (?, ?, ?)"
            " ON CONFLICT (day, person) DO UPDATE SET usd = spending.usd + excluded.usd",
            *(day, person, usd),
        )


def _task_cap(rt: Runtime, tx: Tx, task: str) -> float:
    return cap(rt, tx, "task_usd") + float(tx.note("extended", task) or 0)


def _warn_of_task(rt: Runtime, tx: Tx, task: str) -> None:
    limit, used = _task_cap(rt, tx, task), task_cost(tx, task)
    if used >= WARN_AT * limit:
        row = tx.one("SELECT conversation FROM tasks WHERE id = ? AND status IN ('working', 'waiting')", task)
        if row and tx.first_time(f"warned {task} {limit}"):
            note = f"Task {task} has used {dollars(used)} of its {dollars(limit)} limit."
            outbox.send(tx, Place.parse(row["conversation"]), Post(notes=(note,)))


def _warn_of_day(rt: Runtime, tx: Tx, day: str, human: str) -> None:
    for name, person in _daily_caps(human):
        limit, (used, reserved) = cap(rt, tx, name), _spending(tx, day, person)
        if used - reserved >= WARN_AT * limit and tx.first_time(f"warned {day} {person} {limit}"):
            whose, told = (
                ("Today's spending", [OWNERS]) if person == EVERYONE else ("Your spending today", [human])
            )
            text = f"{whose} has reached {dollars(used - reserved)} of the {dollars(limit)} limit."
            for account in rt.people.expand(told) - {TERMINAL}:
                outbox.send(tx, outbox.direct(account), Post(text))
