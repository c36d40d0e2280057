"""What was spent, and the caps on it."""

import re
from datetime import date, timedelta

from ...runner.approvals import budget as ledger
from ...runner.approvals import holds
from ...runner.contracts.channel import Post
from ...runner.contracts.text import counted
from ...runner.store import Row, Tx
from .dispatch import Fields, Invocation, listing

CAPS: dict[str, ledger.Cap] = {"task": "task_usd", "person": "person_daily_usd", "daily": "daily_usd"}


async def cost(use: Invocation) -> Post:
    by, days = "day", 30
    for word in use.words:
        if word in ("day", "person", "model", "tool", "task"):
            by = word
        elif re.fullmatch(r"[1-9][0-9]{0,3}", word):
            days = int(word)
        elif word not in ("by", "--by", "days"):
            raise use.misuse()
    first = date.fromisoformat(use.rt.ledger.today()) - timedelta(days - 1)
    rows = await use.rt.store.read(
        f"SELECT charges.{by} AS id, SUM(usd) AS usd, COUNT(DISTINCT task) AS tasks,"
        " COUNT(DISTINCT CASE accepted WHEN 1 THEN task END) AS accepted,"
        " SUM(CASE WHEN accepted IS NULL THEN 0 ELSE usd END) AS usd_per_accepted,"
        " SUM(input) AS input, SUM(output) AS output, SUM(cached) AS cached, SUM(cache_write) AS cache_write,"
        " SUM(CASE purpose WHEN 'retry' THEN 1 ELSE 0 END) AS retries,"
        " SUM(CASE WHEN charges.status = 'settled' AND estimated = 0 THEN 0 ELSE usd END) AS usd_estimated"
        f" FROM charges JOIN tasks ON tasks.id = task WHERE day >= ? AND charges.{by} != ''"
        f" GROUP BY charges.{by} ORDER BY {1 if by == 'day' else 2} DESC",
        first.isoformat(),
    )
    total = f"{ledger.dollars(sum(row['usd'] for row in rows))} in all, over {counted(days, 'day')}."
    empty = "No tool has charged anything." if by == "tool" else "Nothing was spent."
    return listing([_rounded(row) for row in rows], _spent, empty, *([total] if rows else []))


def _spent(row: Fields) -> tuple[str, ...]:
    cached = f" ({row['cached']:,} cached)" if row["cached"] else ""
    return (
        row["id"],
        ledger.dollars(row["usd"]),
        row["usd_estimated"] and f"{ledger.dollars(row['usd_estimated'])} of it estimated",
        counted(row["tasks"], "task"),
        row["input"] and f"{row['input']:,} tokens in{cached}, {row['output']:,} out",
        row["retries"] and f"{row['retries']} retried",
        row["accepted"] and f"{row['accepted']} accepted, at {ledger.dollars(row['usd_per_accepted'])} each",
    )


def _rounded(row: Row) -> dict[str, object]:
    """Cost per accepted task is what the rated tasks cost, over those of them that got a thumb up."""
    each = round(row["usd_per_accepted"] / row["accepted"], 6) if row["accepted"] else None
    return (
        dict(row) | {key: round(row[key], 6) for key in ("usd", "usd_estimated")} | {"usd_per_accepted": each}
    )


def _cap(row: Fields) -> tuple[str, ...]:
    per = {"task": "for each task", "person": "a day for each person", "daily": "a day for everyone together"}
    set_by = "for today only" if row["today_only"] else f"set by {row['set_by']}"
    return row["id"], f"{ledger.dollars(row['usd'])} {per[row['id']]}", set_by


async def budget(use: Invocation) -> Post:
    def run(tx: Tx) -> Post:
        if use.words:
            today_only = use.words[2:] == ["today"]
            name, amount = use.words[:2] if len(use.words) == 2 + today_only else ("", "")
            cap = CAPS.get(name) or next((cap for cap in CAPS.values() if cap == name), None)
            if not cap or not re.fullmatch(r"reset|\$?([0-9]{1,9}(\.[0-9]*)?|\.[0-9]+)", amount):
                raise use.misuse()
            use.rt.ledger.set_cap(tx, cap, None if amount == "reset" else amount.lstrip("$"), today_only)
            holds.look_again(tx)
            use.audit(tx)
        rows = [
            {
                "id": name,
                "usd": use.rt.ledger.cap(tx, cap),
                "set_by": "command" if for_today or tx.note("cap", cap) else "settings",
                "today_only": bool(for_today),
            }
            for name, cap in CAPS.items()
            for for_today in [use.rt.ledger.cap_for_today(tx, cap)]
        ]
        spent = ledger.spent_today(tx, use.rt.ledger.today())
        return listing(rows, _cap, "", f"Spent today: {ledger.dollars(spent)}.")

    return await use.rt.store.transact(run)
