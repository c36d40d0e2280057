"""Runs calls that the guard has started, and records what came of them."""

import asyncio
import json
import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_core import to_json

from ..approvals import cards, drawing, endings
from ..contracts.config import OWNERS
from ..contracts.tool import Args, Context, Delegation, OutcomeUnknown, Question, Result, Tool, ToolError
from ..delivery import progress
from ..journal import Journal
from ..journal.events import Status, Terms
from ..journal.state import State
from ..journal.tasks import Action, Task
from ..runtime import Runtime, TaskOver
from . import contexts, delegation, limits, results

log = logging.getLogger(__name__)

Returned = Result | Question | Delegation
READ_RETRIES = (0.2, 1.0)  # seconds before each further try
MOST_CHOICES = 8
UNKNOWN = "It may or may not have had its effect. Tell the person; do not assume either."


async def run(rt: Runtime, state: State, task: Task, started: Sequence[tuple[Action, Tool, Args]]) -> None:
    if not started:
        return
    rt.progress[task.id] = f"Running {', '.join(dict.fromkeys(f'`{tool.name}`' for _, tool, _ in started))}…"
    if started[0][1].background:
        rt.spawn(task.id, _in_background(rt, state, task, *started[0]))
        return
    # All are awaited even if one cannot be recorded, so that none outlives the step.
    outcomes = await asyncio.gather(
        *(_call(rt, state, task, *each) for each in started), return_exceptions=True
    )
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome


async def _in_background(
    rt: Runtime, state: State, task: Task, action: Action, tool: Tool, args: Args
) -> None:
    try:
        async with progress.showing(rt, task):
            await _call(rt, state, task, action, tool, args)
    finally:
        await rt.store.transact(lambda tx: tx.wake(state.conversation))


async def _call(rt: Runtime, state: State, task: Task, action: Action, tool: Tool, args: Args) -> None:
    context = contexts.context(rt, state, task, action.id, tool.name)
    context.workspace.mkdir(parents=True, exist_ok=True)
    seconds = tool.timeout or rt.config.limits.tool_seconds
    seconds = seconds if tool.background else min(seconds, limits.seconds_left(rt, task))
    status, value = await _attempt(tool, args, context, seconds)
    at = time.time()  # a wait for room on the disk is not the task's time

    try:
        kept = json.loads(json.dumps(context.state))
    except (TypeError, ValueError):
        log.warning(
            "%s left something in ctx.state that is not JSON, so it will not outlast a restart", tool.name
        )
        kept = None

    def record(j: Journal) -> None:
        now = j.state.tasks[task.id]
        for card in now.open_cards:
            if card.opened.call == action.id:
                drawing.close(j, now, card, "closed", text="the call is over")
        if isinstance(value, Delegation):
            return delegation.start(rt, j, now, action, value)
        if isinstance(value, Question):
            return _put(rt, j, now, action, value)
        outside = value.outside or ((tool.name,) if tool.untrusted else ())
        text = results.shown(
            rt, j.tx, now, action.id, replace(value, outside=outside), whole=tool.name == "read_result"
        )
        details: dict[str, Any] = {
            "outside": outside,
            "images": value.images,
            "reveals": value.reveals,
            "state": kept,
        }
        details |= {"public": value.public, "hits": value.hits}
        endings.finish(j, now, now.action(action.id), status, text, at=at, **details)

    # By the time that a background call ends, the loop has moved on from this state.
    await rt.keep(state.conversation if tool.background else state, record, task)


async def _attempt(tool: Tool, args: Args, context: Context, seconds: float) -> tuple[Status, Returned]:
    retries = list(READ_RETRIES) if tool.risk == "read" else []
    try:
        async with asyncio.timeout(seconds) as deadline:
            while True:
                try:
                    return "done", _as_result(await tool.run(args, context))
                except (ConnectionError, TimeoutError, OutcomeUnknown):
                    if not retries:
                        raise
                    await asyncio.sleep(retries.pop(0))
    except TaskOver:
        raise
    except ToolError as error:
        return "failed", Result(str(error))
    except (ConnectionError, TimeoutError, OutcomeUnknown) as error:
        if deadline.expired():
            cause = f"Timed out after {seconds:.3g} seconds."
        else:
            cause = str(error) if isinstance(error, OutcomeUnknown) else f"Broke off: {error!r}."
        return (
            ("failed", Result(cause)) if tool.risk == "read" else ("unknown", Result(f"{cause}\n{UNKNOWN}"))
        )
    except (Exception, SystemExit) as error:
        log.warning("task %s: %s raised %s", context.task_id, tool.name, type(error).__name__)
        cause = f"{type(error).__name__}: {error}"
        return ("failed", Result(cause)) if tool.repeatable else ("unknown", Result(f"{cause}\n{UNKNOWN}"))


def _as_result(value: Any) -> Returned:
    if isinstance(value, Returned):
        return value
    if value is None:
        return Result("Done.")
    return Result(
        value if isinstance(value, str) else to_json(value, fallback=str, bytes_mode="base64").decode()
    )


def _put(rt: Runtime, j: Journal, task: Task, action: Action, question: Question) -> None:
    personal = question.to == "requester"
    terms = Terms(approvers=(task.person.id if personal else OWNERS,), personal=personal)
    choices = tuple(dict.fromkeys(rt.redact(choice) for choice in question.choices if choice.strip()))
    text = rt.redact(question.text)
    cards.open_card(
        rt,
        j,
        task,
        "question",
        terms,
        call=action.id,
        tool=action.call.name,
        text=text,
        choices=choices[:MOST_CHOICES],
    )
