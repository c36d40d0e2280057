"""An owner's view of the whole bot, and the switches on it."""

import time

from ...runner.budget import dollars
from ...runner.channel import Post
from ...runner.errors import Declined
from ...runner.journal.tasks import IS_OPEN
from ...runner.posts import outbox
from ...runner.store import Tx
from .dispatch import Use, clock, listing


async def tasks(use: Use) -> Post:
    if use.text and not (use.text.isdecimal() and len(use.text) < 6):
        raise use.misuse()
    count = int(use.text or 20)
    columns = "*, (SELECT COALESCE(SUM(usd), 0) FROM charges WHERE task = tasks.id) AS usd"
    rows = [
        row
        for which in (IS_OPEN, f"NOT {IS_OPEN} AND status != 'joined'")
        for row in await use.rt.store.read(
            f"SELECT {columns} FROM tasks WHERE {which} AND parent IS NULL ORDER BY created DESC LIMIT ?",
            count,
        )
    ]
    return listing(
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


async def pause(use: Use) -> str:
    def run(tx: Tx) -> None:
        tx.set_note("paused", "", str(time.time()))
        use.audit(tx)

    await use.rt.store.transact(run)
    return f"Paused until {use.spelt('resume')}. Calls under way will finish, and messages are kept."


async def resume(use: Use) -> str:
    def run(tx: Tx) -> None:
        tx.set_note("paused", "", None)
        use.audit(tx)
        tx.signal("timers")
        for (conversation,) in tx.run(f"SELECT DISTINCT conversation FROM tasks WHERE {IS_OPEN}"):
            tx.wake(conversation)

    await use.rt.store.transact(run)
    return "Resumed."


async def model(use: Use) -> str:
    names = {"main": use.settings.env.sayso_model or "the default"} | use.settings.toml.models
    names |= {role: model.name for role, model in use.rt.models.items()}
    choices = ", ".join(f"{role} ({name})" for role, name in names.items())
    wanted = next(
        (role for role, name in names.items() if use.text.lower() in (role.lower(), name.lower())), None
    )
    if use.text and not wanted:
        raise Declined(f"Choose from {choices}. More can be named under [models] in sayso.toml.")

    def run(tx: Tx) -> str:
        if wanted:
            tx.set_note("model", str(use.place), wanted)
            use.audit(tx)
        return tx.note("model", str(use.place)) or tx.note("model", use.place.room) or "main"

    role = await use.rt.store.transact(run)
    others = f" You can choose from {choices}." if len(names) > 1 and not wanted else ""
    return f"This conversation uses {role} ({names.get(role, names['main'])}).{others}"


async def undelivered(use: Use) -> Post | str:
    if not use.text:
        rows = await use.rt.store.read(
            "SELECT * FROM outbox WHERE refusal IS NOT NULL ORDER BY id DESC LIMIT 200"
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
            raise Declined("There is no such message.")
        use.audit(tx)

    await use.rt.store.transact(run)
    return "Trying again." if action == "retry" else "Dropped."
