"""Every call passes here: it is checked, and then refused, put to a person, or recorded and run."""

import asyncio
import logging
from dataclasses import dataclass

from ..contracts.text import counted
from ..contracts.tool import Args, Tool, ToolError
from ..core import calls, contexts, limits
from ..journal import Journal
from ..journal.events import Started
from ..journal.state import State
from ..journal.tasks import Action, Task
from ..runtime import Runtime
from . import budget, cards, endings, gate, grants, holds
from .people import ONE_VOTE
from .policy import Verdict

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Ruling:
    action: Action
    tool: Tool
    args: Args
    verdict: Verdict
    basis: str | None  # what lets it run now, if anything does


async def step(rt: Runtime, state: State, task: Task) -> None:
    """Deal with the task's next call, or with the next several if they are all reads."""
    if not await rt.people.refresh() and await limits.hold_for_groups(rt, state, task):
        return
    if not rt.people.admits(task.person):
        text = "I stopped, because the person who asked is no longer admitted."
        return await rt.change(state, lambda j: endings.end(j, task, "stopped", text), task)
    match await rt.act_on(state, lambda j: _admit(rt, j, task), task):
        case _Ruling() as ruling:
            preview = await _preview(rt, state, task, ruling)
            await rt.act_on(state, lambda j: _ask(rt, j, task, ruling, preview), task)
        case budget.Shortfall():
            await asyncio.sleep(budget.POLL)
        case list() as started:
            await calls.run(
                rt, state, task, [(ruling.action, ruling.tool, ruling.args) for ruling in started]
            )


def _admit(rt: Runtime, j: Journal, task: Task) -> list[_Ruling] | _Ruling | budget.Shortfall:
    """The calls that have been started, or the one to ask about."""
    started: list[_Ruling] = []
    for action in task.unfinished:
        try:
            ruling = _rule(rt, j, task, action)
        except ToolError as error:
            endings.finish(j, task, action, "failed", rt.redact(str(error)))
            continue
        tool = ruling.tool
        side_by_side = tool.risk == "read" and not tool.background and not tool.cost_usd
        if started and not (ruling.basis and side_by_side):
            break
        if ruling.verdict.decision == "deny":
            endings.finish_and_skip(j, task, action, f"Denied by policy: {ruling.verdict.why}.")
            break
        if not ruling.basis:
            return ruling
        if tool.cost_usd:
            charged = budget.reserve_tool(rt, j.tx, task, tool.name, tool.cost_usd)
            if isinstance(charged, budget.Shortfall):
                holds.fall_short(rt, j, task, charged)
                return charged
        j.append(
            Started(
                task=task.id,
                call=action.id,
                tool=tool.name,
                basis=ruling.basis,
                risk=tool.risk,
                repeatable=tool.repeatable,
                background=tool.background,
                args=ruling.args,
            )
        )
        started.append(ruling)
        if not side_by_side:
            break
    return started


def _rule(rt: Runtime, j: Journal, task: Task, action: Action) -> _Ruling:
    if task.steps[-1][0].cut_off:
        raise ToolError("Not run: the reply was cut off by the output limit. Make the call smaller.")
    tool, args = gate.checked(rt, task, action.call.name, action.args)
    card = action.card
    if card and card.choice in ("approve", "again"):
        args = card.opened.args  # checking them again may reorder them, as with a set
    verdict = gate.verdict(rt, j, task, action, tool, args, action.edited)
    basis = None
    if verdict.decision == "allow":
        basis = verdict.why
    elif verdict.decision == "deny":
        pass
    elif card and card.choice in ("approve", "again"):
        if len(cards.valid_votes(rt, task, card, verdict.terms)) >= verdict.terms.quorum:
            basis = f"card {card.id}"
    elif verdict.grantable and (grant := grants.covering(j, rt.people, task, tool.name, verdict.terms)):
        basis = f"grant {grant}"
    return _Ruling(action, tool, args, verdict, basis)


async def _preview(rt: Runtime, state: State, task: Task, ruling: _Ruling) -> str:
    if not ruling.tool.preview:
        return ""
    context = contexts.context(rt, state, task, ruling.action.id, ruling.tool.name)
    try:
        async with asyncio.timeout(rt.config.limits.tool_seconds):
            preview = str(await asyncio.to_thread(ruling.tool.preview, ruling.args, context) or "")
    except Exception as error:
        preview = f"(No preview: {error or type(error).__name__})"
    return rt.redact(preview[: rt.config.limits.result_characters])


def _ask(rt: Runtime, j: Journal, task: Task, ruling: _Ruling, preview: str) -> None:
    action, tool, args, verdict = ruling.action, ruling.tool, ruling.args, ruling.verdict
    if twin := _open_twin(j.state, task, tool, args):
        text = f"Not run here: this exact call is already waiting on card {twin}, and runs once if approved."
        return endings.finish_and_skip(j, task, action, text, "skipped")
    if not cards.reachable(rt, task, verdict.terms):
        needed = counted(verdict.terms.quorum, "approver")
        text = f"Not run: it needs {needed}, and there are not that many. {ONE_VOTE}"
        return endings.finish_and_skip(j, task, action, text)

    why = [f"{verdict.why.rstrip('.')}."]
    if action.in_doubt:
        why.append("It may or may not have had its effect. Check before you choose.")
    if any(a.status == "done" and (a.call.name, a.args) == (tool.name, args) for a in task.actions):
        why.append("This task has already done exactly this.")
    if task.outside and task.asked.private and not cards.requester_alone(rt, task, verdict.terms):
        why.append("The model has read outside text.")  # its sources are part of the DM
    elif task.outside:
        why.append(f"The model has read outside text from {', '.join(task.outside[-3:])}.")
    spans = ("task",) if task.outside or task.asked.parent else ("task", "hour")
    cards.open_card(
        rt,
        j,
        task,
        "unknown" if action.in_doubt else "call",
        verdict.terms,
        call=action.id,
        tool=tool.name,
        args=args,
        why=tuple(why),
        text=preview,
        grants=spans if verdict.grantable else (),
    )


def _open_twin(state: State, task: Task, tool: Tool, args: Args) -> str | None:
    for other in state.open_tasks:
        for action in other.unfinished if other is not task and other.person.id == task.person.id else ():
            # An approved twin that has yet to run counts too.
            if (
                action.card
                and action.card.choice != "edit"
                and (action.call.name, action.args) == (tool.name, args)
            ):
                return action.card.id
    return None
