"""One task, step by step, from its journal."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...runner.approvals import budget, drawing
from ...runner.contracts.channel import Person, Post
from ...runner.contracts.errors import CannotDo
from ...runner.contracts.text import clip, named, visible
from ...runner.journal import audit, history
from ...runner.journal import events as e
from ...runner.runtime import Runtime
from ...runner.store import Tx
from .dispatch import Invocation, clock
from .pages import Listing

LONGEST_CONTENT = 4_000  # characters of each step
LONGEST_IN_CHAT = 160


class Step(NamedTuple):
    step: str
    detail: str = ""  # facts, which quote nobody
    content: str = ""
    usd: float | None = None


def is_private_from(rt: Runtime, tx: Tx, viewer: Person, task: str) -> bool:
    row = tx.one("SELECT person FROM tasks WHERE id = ? AND private = 1", task)
    return bool(row and rt.people.human(row["person"]) != rt.people.human(viewer.id))


async def trace(use: Invocation) -> Post:
    id, option = use.id_and_rest()
    if option.lower() not in ("", "content", "--content"):
        raise use.misuse()

    def run(tx: Tx) -> Post:
        task, events = tx.one("SELECT * FROM tasks WHERE id = ?", id), history(tx, id)
        if not task or not events:
            raise CannotDo("There is no such task.")
        private = is_private_from(use.rt, tx, use.sender, id)
        if private and option:
            audit.record(tx, use.sender.id, "view", f"task {id} of {task['person']}")
        hidden = private and not option
        notes = [
            f"Task {id} · {task['status']} · {task['person']} in {task['conversation']}"
            f" · {clock(use.when(task['created']))} · {budget.stated_cost(tx, id) or budget.dollars(0)}"
        ]
        if task["erased"]:
            notes.append("Its words were erased.")
        elif hidden:
            command = use.spelt(f"trace {id} content")
            notes.append(f"This conversation is private. {command} shows it, and that is recorded.")
        steps = [(event.at, step) for event in events for step in _steps(event)]
        for child, at in tx.run("SELECT id, created FROM tasks WHERE parent = ?", id):
            steps.append((at, Step("delegated", child)))
        for at, why in tx.run("SELECT at, why FROM set_aside WHERE task = ?", id):
            steps.append((at, Step("set aside", f"a damaged step: {why}")))
        rows = _rows(sorted(steps, key=lambda timed: timed[0]), hidden)
        return Listing(
            lines=tuple(map(_line, rows)), aligned=True, notes=tuple(notes), task=id, data=tuple(rows)
        )

    return await use.rt.store.transact(run)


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


def _line(row: dict[str, Any]) -> str:
    cost = f" · {budget.dollars(row['usd'])}" if row["usd"] else ""
    content = f"\n{'':8}{clip(' '.join(row['content'].split()), LONGEST_IN_CHAT)}" if row["content"] else ""
    return f"{row['seconds']:>6}s {row['step']:<9} {' '.join(row['detail'].split())}{cost}{content}"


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
