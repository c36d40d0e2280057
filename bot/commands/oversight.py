"""An owner's view of the whole bot, and the switches on it."""

import time
from dataclasses import replace

from ...runner import damage as damaged
from ...runner.approvals.budget import dollars
from ...runner.contracts.channel import Post
from ...runner.contracts.errors import CannotDo
from ...runner.contracts.text import counted
from ...runner.delivery import outbox
from ...runner.journal.tasks import IS_OPEN
from ...runner.store import Tx
from .dispatch import Invocation, clock, listing


async def tasks(use: Invocation) -> Post:
    if use.text and not (use.text.isdecimal() and len(use.text) < 6):
        raise use.misuse()
    which = (f"parent IS NULL AND {IS_OPEN}", f"parent IS NULL AND NOT {IS_OPEN} AND status != 'joined'")
    live, over = [
        (await use.rt.store.read(f"SELECT COUNT(*) FROM tasks WHERE {each}"))[0][0] for each in which
    ]
    start, size = use.page.start, use.page.size
    spans = [(size, start), (min(size, max(0, start + size - live)), max(0, start - live))]
    columns = "*, (SELECT COALESCE(SUM(usd), 0) FROM charges WHERE task = tasks.id) AS usd"
    rows = [
        row
        for each, span in zip(which, [(int(use.text), 0)] * 2 if use.text else spans, strict=True)
        for row in await use.rt.store.read(
            f"SELECT {columns} FROM tasks WHERE {each} ORDER BY created DESC, id LIMIT ? OFFSET ?", *span
        )
    ]
    listed = listing(
        [
            {name: row[name] for name in ("id", "status", "person", "name", "conversation")}
            | {"created": use.when(row["created"]), "usd": round(row["usd"], 6)}
            for row in rows
        ],
        lambda row: (
            row["id"],
            row["status"],
            f"{row['name'] or row['person']} in {row['conversation']}",
            clock(row["created"]),
            row["usd"] and dollars(row["usd"]),
        ),
        "There have been no tasks.",
    )
    return replace(listed, total=live + over)


async def pause(use: Invocation) -> str:
    def run(tx: Tx) -> None:
        tx.set_note("paused", "", str(time.time()))
        use.audit(tx)

    await use.rt.store.transact(run)
    return f"Paused until {use.spelt('resume')}. Calls under way will finish, and messages are kept."


async def resume(use: Invocation) -> str:
    def run(tx: Tx) -> None:
        tx.set_note("paused", "", None)
        use.audit(tx)
        tx.signal("timers")
        for (conversation,) in tx.run(f"SELECT DISTINCT conversation FROM tasks WHERE {IS_OPEN}"):
            tx.wake(conversation)

    await use.rt.store.transact(run)
    return "Resumed."


async def model(use: Invocation) -> str:
    names = {"main": use.settings.env.sayso_model or "the default"} | use.settings.toml.models
    names |= {role: model.name for role, model in use.rt.models.items()}
    choices = ", ".join(f"{role} ({name})" for role, name in names.items())
    wanted = next(
        (role for role, name in names.items() if use.text.lower() in (role.lower(), name.lower())), None
    )
    if use.text and not wanted:
        raise CannotDo(f"Choose from {choices}. More can be named under [models] in sayso.toml.")

    def run(tx: Tx) -> str:
        if wanted:
            tx.set_note("model", str(use.place), wanted)
            use.audit(tx)
        return tx.note("model", str(use.place)) or tx.note("model", use.place.room) or "main"

    role = await use.rt.store.transact(run)
    others = f" You can choose from {choices}." if len(names) > 1 and not wanted else ""
    return f"This conversation uses {role} ({names.get(role, names['main'])}).{others}"


async def undelivered(use: Invocation) -> Post | str:
    if not use.text:
        rows = await use.rt.store.read(
            "SELECT id, place, created, refusal FROM outbox WHERE refusal IS NOT NULL ORDER BY id DESC"
        )
        return listing(
            [
                {
                    "id": row["id"],
                    "conversation": row["place"],
                    "created": use.when(row["created"]),
                    "reason": row["refusal"],
                }
                for row in rows
            ],
            lambda row: (row["id"], f"to {row['conversation']}", clock(row["created"]), row["reason"]),
            "Everything was delivered.",
        )
    action, id = use.words if len(use.words) == 2 else ("", "")
    if action not in ("retry", "drop") or not (id.isdecimal() and len(id) < 18):
        raise use.misuse()

    def run(tx: Tx) -> None:
        if not outbox.take_back(tx, int(id), retry=action == "retry"):
            raise CannotDo("There is no such message.")
        use.audit(tx)

    await use.rt.store.transact(run)
    return "Trying again." if action == "retry" else "Dropped."


async def damage(use: Invocation) -> Post | str:
    def clear(tx: Tx) -> int:
        use.audit(tx)
        return len(tx.run("DELETE FROM set_aside RETURNING 1"))

    if use.words == ["clear"]:
        return f"Deleted {counted(await use.rt.store.transact(clear), 'damaged record')}."
    if use.text:
        raise use.misuse()
    await damaged.sweep(use.rt)
    rows = await use.rt.store.read(
        "SELECT id, at, what, conversation, task, why FROM set_aside ORDER BY id DESC"
    )
    return listing(
        [dict(row) | {"at": use.when(row["at"])} for row in rows],
        lambda row: (
            row["id"],
            damaged.describe(row["what"], row["conversation"], row["task"]),
            row["why"],
            clock(row["at"]),
        ),
        "Every stored record can be read.",
    )
