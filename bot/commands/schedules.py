"""Reminders and jobs, and the time zone that they follow."""

import time

from ...runner import schedules as stored
from ...runner.contracts.channel import Post
from ...runner.contracts.config import known_timezone
from ...runner.contracts.errors import CannotDo
from ...runner.contracts.text import clip
from ...runner.schedules import firing
from ...runner.schedules.timing import shown
from ...runner.store import Row, Tx
from .dispatch import Invocation, listing


async def schedules(use: Invocation) -> Post | str:
    match use.words:
        case []:
            return await use.rt.store.transact(lambda tx: _listed(use, tx))
        case ["pause" | "resume" | "delete" as action, id]:
            return await use.rt.store.transact(lambda tx: _change(use, tx, action, id.strip("`")))
    raise use.misuse()


def _listed(use: Invocation, tx: Tx) -> Post:
    """In their DM an owner sees everyone's too, but not the words of those in other people's DMs."""
    rows = stored.visible(tx, use.sender.id, use.place, use.private)
    if use.private and use.by_owner:
        rows += firing.select(tx, "person != ? ORDER BY id", use.sender.id)

    def text(row: Row) -> str:
        hidden = row["private"] and not row["configured"] and row["person"] != use.sender.id
        return "(private)" if hidden else row["text"]

    statuses = {row["id"]: stored.status(row) for row in rows}  # each in the schedule's own time zone
    return listing(
        [
            {
                "id": row["id"],
                "kind": row["kind"],
                "when": row["timing"],
                "next": use.when(row["due"]) if row["due"] and not row["paused"] else None,
                "paused": row["paused"],
                "person": row["person"],
                "text": text(row),
            }
            for row in rows
        ],
        lambda row: (
            row["id"],
            f"{row['kind']}: {clip(row['text'], 80)}",
            row["when"],
            statuses[row["id"]],
            row["person"] != use.sender.id and f"by {row['person']}",
        ),
        "Nothing is scheduled here.",
    )


def _change(use: Invocation, tx: Tx, action: str, id: str) -> str:
    row = stored.changeable(use.rt, tx, use.sender, id)
    if not row:
        raise CannotDo("You have no such schedule.")
    if row["person"] != use.sender.id:
        use.audit(tx)
    if action == "delete":
        if row["configured"]:
            raise CannotDo(f"{id} comes from sayso.toml. Remove it there, or pause it.")
        firing.delete(tx, id)
        return f"Deleted {id}."
    if action == "pause":
        if use.by_owner or not row["paused"]:
            firing.pause(tx, id, f"{use.sender.id} paused it", use.sender.id)
        return f"Paused {id}."
    if not row["paused"]:
        raise CannotDo(f"{id} is not paused.")
    if row["paused_by"] not in (None, use.sender.id) and not use.by_owner:
        raise CannotDo(f"An owner paused {id}, so only an owner can resume it.")
    stored.resume(tx, row)
    return f"Resumed {id}. {stored.status(tx.one('SELECT * FROM schedules WHERE id = ?', id))}"


async def timezone(use: Invocation) -> str:
    try:
        chosen = use.text and known_timezone("_".join(use.text.split())[:60])
    except ValueError as error:
        raise CannotDo(f"{error}.") from None

    def run(tx: Tx) -> str:
        if chosen:
            stored.set_timezone(tx, use.sender.id, chosen)
        return f"Your time is {shown(time.time(), use.rt.intake.timezone(tx, use.sender))}."

    return await use.rt.store.transact(run)
