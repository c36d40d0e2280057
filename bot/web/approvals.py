"""Listing and deciding cards."""

import json
from typing import get_args

from ...runner.approvals import drawing
from ...runner.contracts.channel import Form
from ...runner.contracts.errors import CannotDo
from ...runner.journal import journal_of, replay
from ...runner.journal.tasks import Card, Task
from ...runner.store import Tx
from ..commands.cards import open_cards
from .routes import HttpError, Route, WebRequest
from .shapes import Action, Approval, Approvals, Decision, moment


def decides(tx: Tx, visit: WebRequest, task: Task, card: Card) -> bool:
    terms = visit.rt.decisions.terms_now(journal_of(tx, task.id), task, card)
    return visit.person.id in visit.rt.cards.approvers(task, terms, card.escalated)


def action_of(button: str) -> str:
    return button.partition(":")[0]


def _actions(task: Task, card: Card) -> list[str]:
    """Its buttons, less those that are only another action with a field filled in."""
    offered = (action_of(button.id) for button in drawing.draw(task, card).buttons)
    return [action for action in offered if action in get_args(Action)]


def described(tx: Tx, visit: WebRequest, task: Task, card: Card) -> Approval:
    return _shaped(task, card, not card.decided and decides(tx, visit, task, card))


def _shaped(task: Task, card: Card, theirs: bool) -> Approval:
    opened = card.opened
    return Approval(
        id=card.id,
        kind=opened.kind,
        task=task.root,
        person=task.person.id,
        created=moment(opened.at),
        expires=moment(opened.expires),
        tool=opened.tool or None,
        args=opened.args,
        text=opened.text or None,
        choices=list(opened.choices),
        reasons=list(opened.why),
        quorum=opened.terms.quorum,
        votes=[vote.id for vote in card.votes],
        actions=_actions(task, card) if theirs else [],
        grants=list(opened.grants),
        decision=card.choice,
    )


def _find(tx: Tx, id: str) -> tuple[Task, Card]:
    if not (found := tx.value("SELECT task FROM cards WHERE id = ?", id)):
        raise HttpError(404, "There is no such card.")
    task = replay(tx, found)
    return task, task.card(id)


async def _as_it_stands(visit: WebRequest, id: str) -> Approval:
    return await visit.rt.store.transact(lambda tx: described(tx, visit, *_find(tx, id)))


async def decide(visit: WebRequest, id: str, action: str, text: str | None) -> str | Form:
    """As `decisions.decide`, with a status for each way of being declined."""
    try:
        return await visit.rt.decisions.decide(visit.person, id, action, text)
    except CannotDo as reason:
        card = await _as_it_stands(visit, id)
        raise HttpError(409 if card.decision else 400 if card.actions else 403, str(reason)) from None


async def list_approvals(visit: WebRequest) -> Approvals:
    """The open cards that the caller may see, those closest to expiry first. With `page`, 50 at a time."""
    page, found = visit.page, await open_cards(visit.rt, visit.person)
    shown = found[page.span] if page.number else found
    return Approvals(approvals=[_shaped(*each) for each in shown], **page.among(len(found)))


async def decide_approval(visit: WebRequest) -> Approval:
    """Decide a card."""
    store, decision = visit.rt.store, await visit.body(Decision)
    task, card = await store.transact(lambda tx: _find(tx, visit.id))
    # A typed `approve` also means "run it again" and "spend more". A program must say which it means.
    if not card.decided and decision.action not in (offered := _actions(task, card)):
        raise HttpError(400, f"This card offers {', '.join(offered)}.")
    text = json.dumps(decision.args) if decision.action == "edit" else decision.text or ""
    said = await decide(visit, visit.id, decision.grant or decision.action, text)
    after = await _as_it_stands(visit, visit.id)
    if after.decision == "expired":
        raise HttpError(409, str(said))
    return after


ROUTES = [
    Route("GET", "/api/approvals", list_approvals, gives=Approvals, query=("page",)),
    Route("POST", "/api/approvals/{id}", decide_approval, takes=Decision, gives=Approval),
]
