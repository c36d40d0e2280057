"""One task, step by step, from its journal."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..approvals import budget, drawing
from ..approvals.people import People
from ..contracts.channel import Person
from ..contracts.errors import CannotDo
from ..contracts.text import clip, named, visible
from ..journal import audit, history
from ..journal import events as e
from ..store import Tx
from ..store.queries import tasks as sql

LONGEST_CONTENT = 4_000  # characters of each step


class Trace(NamedTuple):
    task: dict[str, Any]
    cost: str
    hidden: bool  # it is someone else's private task, so its steps have no content
    steps: list[dict[str, Any]]


class Step(NamedTuple):
    step: str
    detail: str = ""  # facts, which quote nobody
    content: str = ""
    usd: float | None = None


def trace(people: People, tx: Tx, viewer: Person, id: str, reveal: bool) -> Trace:
    """To reveal the content of someone else's private task goes in the audit log."""
    task, events = tx.one(sql.BY_ID, id), history(tx, id)
    if not task or not events:
        raise CannotDo("There is no such task.")
    private = bool(task["private"]) and people.human(task["person"]) != people.human(viewer.id)
    if private and reveal:
        audit.record(tx, viewer.id, "view", f"task {id} of {task['person']}")
    hidden = private and not reveal
    steps = [(event.at, step) for event in events for step in _steps(event)]
    steps += [(at, Step("delegated", child)) for child, at in tx.run(sql.CHILDREN, id)]
    steps += [(at, Step("set aside", f"a damaged step: {why}")) for at, why in tx.run(sql.DAMAGED_STEPS, id)]
    steps.sort(key=lambda timed: timed[0])
    return Trace(dict(task), budget.stated_cost(tx, id), hidden, _rows(steps, hidden))


def _rows(steps: list[tuple[float, Step]], hidden: bool) -> list[dict[str, Any]]:
    return [
        {
            "id": number,
            "seconds": round(at - steps[0][0], 1),
            "step": step.step,
            "detail": visible(step.detail),
            "usd": step.usd and round(step.usd, 6),
            "content": None if hidden else visible(clip(step.content, LONGEST_CONTENT)),
        }
        for number, (at, step) in enumerate(steps, 1)
    ]


def _steps(event: e.Event) -> Iterator[Step]:
    match event:
        case e.Asked():
            attached = [f"Attached: {attachment.name}" for attachment in event.attachments]
            yield Step("asked", f"by {named(event.person)}", _joined(event.text, *attached))
        case e.Joined():
            yield Step("joined", f"task {event.into}")
        case e.Noted():
            yield Step("noted", event.about.replace("_", " "), event.text)
        case e.Prompted():
            yield Step("prompted", event.model)
        case e.Replied():
            tokens = f"{event.usage.input:,} tokens in, {event.usage.output:,} out"
            yield Step("replied", tokens + ", cut off" * event.cut_off, event.text, event.usd)
            for call in event.calls:
                yield Step("proposed", clip(call.name, 100), _json(call.args))
        case e.ModelFailed(kind="waiting"):
            yield Step("waited", f"for {event.model}, which is down")
        case e.Held():
            yield Step("held", f"by {event.cap} of {budget.dollars(event.limit)}")
        case e.Resumed():
            yield Step("resumed", "the limit has room again")
        case e.ModelFailed():
            yield Step("failed", f"the model call: {event.kind}", event.reason)
        case e.Opened():
            detail = f"{event.card} for {event.tool or event.kind}"
            yield Step("card", detail, _joined(*event.why, _json(event.args), event.text))
        case e.Nudged():
            yield Step("escalated" if event.escalated else "reminded", f"card {event.card}")
        case e.Voted():
            yield Step("voted", f"{named(event.by)} on card {event.card}")
        case e.Decided():
            grant = f", allowed for the {event.grant}" if event.grant else ""
            yield Step("decided", drawing.verdict(event) + grant, _joined(event.text, _json(event.args)))
        case e.Started():
            yield Step("started", f"{event.tool} ({event.basis})", _json(event.args))
        case e.Finished():
            yield Step("finished", f"{clip(event.tool, 100)}: {event.status}", event.text)
        case e.Crashed():
            yield Step("crashed", "work under way was cut off")
        case e.Ended():
            yield Step("ended", event.outcome + f" by {event.by}" * bool(event.by), event.text)


def _json(args: dict[str, Any] | str) -> str:
    return json.dumps(args, ensure_ascii=False) if args else ""


def _joined(*parts: str) -> str:
    return "\n".join(filter(None, parts))
