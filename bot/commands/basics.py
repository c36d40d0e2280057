"""The commands that everyone needs."""

from ...runner.contracts.channel import Post
from ...runner.contracts.text import counted
from ...runner.core import compaction
from ...runner.journal import Journal
from ...runner.journal.events import Compacted
from ...runner.journal.tasks import IS_OPEN
from ...runner.store import Row, Tx
from .dispatch import Invocation, clock, listing, may_use
from .table import GROUPS

LOCAL = ("terminal", "web")  # they have no groups, and no connection to lose


async def help(use: Invocation) -> Post:
    how = "Type a request" if use.place.platform in LOCAL else "Message me, or mention me in a group"
    lines = [f"{how}. Before I do anything that matters, a card asks for approval."]
    for heading, entries in GROUPS.items():
        if usable := [entry for entry in entries if may_use(use.rt, use.sender, entry)]:
            lines += ["", f"**{heading}**", *(f"- `{use.spelt(e.synopsis)}`: {e.help}" for e in usable)]
    return Post("\n".join(lines))


def _open_here(tx: Tx, use: Invocation) -> list[Row]:
    """A slash command may not know its thread, so from a channel it also reaches the sender's threads."""
    rows = tx.run(f"SELECT * FROM tasks WHERE {IS_OPEN} AND room = ? AND parent IS NULL", use.place.room)
    here = [row for row in rows if row["conversation"] == str(use.place)]
    if here or use.place.thread:
        return here
    return [row for row in rows if row["person"] == use.sender.id] or rows


async def stop(use: Invocation) -> str:
    def run(tx: Tx) -> list[str]:
        ids = [use.id_and_rest()[0]] if use.text else []
        if not ids:
            rows = [row for row in _open_here(tx, use) if use.by_owner or row["person"] == use.sender.id]
            # Open cards are left alone, unless there is nothing else to stop.
            asking = {task for (task,) in tx.run("SELECT task FROM cards WHERE verdict IS NULL")}
            busy = [row for row in rows if row["status"] != "waiting" or row["id"] not in asking]
            ids = [row["id"] for row in busy or rows]
        for id in ids:
            use.rt.decisions.stop(tx, use.sender, id)
        return ids

    ids = await use.rt.store.transact(run)
    return f"Stopped task {', '.join(ids)}." if ids else "Nothing of yours is running here."


async def new(use: Invocation) -> str:
    def run(j: Journal) -> int:
        j.compact([task.id for task in compaction.compactable(j.state)], Compacted(afresh=True), j.state.seq)
        j.tx.run("DELETE FROM overheard WHERE conversation = ?", j.state.conversation)
        return len(j.state.open_tasks)

    carried = await use.rt.journals.change(str(use.place), run)
    return "Starting afresh." + (
        f" I kept {counted(carried, 'open task')}, which {use.spelt('stop')} ends." if carried else ""
    )


async def status(use: Invocation) -> Post:
    rt = use.rt

    def run(tx: Tx) -> tuple[list[Row], bool, int, int]:
        refused = tx.value("SELECT COUNT(*) FROM outbox WHERE refusal IS NOT NULL")
        return (
            _open_here(tx, use),
            bool(tx.note("paused")),
            refused,
            tx.value("SELECT COUNT(*) FROM set_aside"),
        )

    tasks, paused, refused, damaged = await rt.store.transact(run)
    model = rt.models.get("main")
    rows = {"sayso": "not running" if not model else "paused" if paused else f"running with {model.name}"}
    if disk := await rt.disk_watch.trouble():
        rows["disk"] = disk
    for name, connection in use.runner.connections.items():
        if name not in LOCAL:
            cause = f": {connection.fault}" if use.by_owner else ""
            rows[name] = (
                f"down since {clock(use.when(connection.since))}{cause}" if connection.fault else "connected"
            )
    if refused and use.by_owner:
        rows["undelivered"] = f"{counted(refused, 'message')}; see {use.spelt('undelivered')}"
    if damaged and use.by_owner:
        rows["damage"] = f"{counted(damaged, 'record')} set aside; see {use.spelt('damage')}"
    rows |= {f"task {task['id']}": task["status"] for task in tasks}
    data = [{"id": id, "state": state} for id, state in rows.items()]
    notes = [] if tasks else ["Nothing is open here."]
    return listing(data, lambda row: [f"{row['id']}: {row['state']}"], "", *notes)
