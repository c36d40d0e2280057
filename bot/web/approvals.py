"""Listing and deciding cards."""

from ...runner import approvals, decisions
from ...runner.channel import Form, Person
from ...runner.decisions import Declined
from ...runner.journal import replay
from ...runner.journal.tasks import Card, Task
from ...runner.posts import cards
from ...runner.runtime import Runtime
from ...runner.store import Tx
from .routes import Refusal, Route, Visit
from .shapes import Approval, Choice, Decided, Decision


def _decides(rt: Runtime, person: Person, task: Task, card: Card) -> bool:
    return person.id in approvals.approvers(rt, task, card.opened.terms, card.escalated)


def described(rt: Runtime, viewer: Person, task: Task, card: Card) -> Approval:
    opened, post = card.opened, cards.draw(task, card)
    offered = post.buttons if _decides(rt, viewer, task, card) else ()
    return Approval(
        id=card.id,
        kind=opened.kind,
        tool=opened.tool,
        args=opened.args,
        requester=task.person.id,
        task=task.id,
        opened=opened.at,
        expires=opened.expires,
        title=post.title,
        body=cards.body(card),
        notes=[note for note in post.notes if not note.startswith("Shortened")],
        actions=[Choice(id=b.id.partition(":")[0], label=b.label, style=b.style) for b in offered],
    )


async def list_approvals(visit: Visit) -> list[Approval]:
    """The open cards that the `pending` command shows the caller, oldest first."""
    rows = (await visit.command("pending")).data or ()

    def read(tx: Tx) -> list[Approval]:
        tasks = [(replay(tx, row["task"]), row["id"]) for row in rows]
        return [described(visit.rt, visit.person, task, task.card(id)) for task, id in tasks]

    return await visit.rt.store.transact(read)


async def decide(visit: Visit) -> Decided:
    """Decide a card."""
    rt, decision = visit.rt, await visit.body(Decision)
    try:
        said = await decisions.decide(rt, visit.person, visit.id, decision.action, decision.text)
    except Declined as reason:
        raise Refusal(await rt.store.transact(lambda tx: _status(tx, visit)), str(reason)) from None
    if isinstance(said, Form):
        raise Refusal.for_want_of(said)
    [(verdict,)] = await rt.store.read("SELECT verdict FROM cards WHERE id = ?", visit.id)
    return Decided(text=said, verdict=verdict)


def _status(tx: Tx, visit: Visit) -> int:
    """The HTTP status of a declined decision."""
    row = tx.one("SELECT task, verdict FROM cards WHERE id = ?", visit.id)
    if not row or row["verdict"]:
        return 409 if row else 404
    task = replay(tx, row["task"])
    return 409 if _decides(visit.rt, visit.person, task, task.card(visit.id)) else 403


ROUTES = [
    Route("GET", "/api/approvals", list_approvals, list[Approval]),
    Route("POST", "/api/approvals/{id}", decide, Decided, Decision),
]
