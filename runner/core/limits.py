"""The bounds on a task, and what happens at each."""

import asyncio
import time

from ..approvals import endings
from ..contracts.control import tool_called
from ..journal import Journal, family
from ..journal.events import Ending
from ..journal.state import State
from ..journal.tasks import Task, steps_of
from ..runtime import Runtime

GROUPS_PATIENCE = 120  # seconds


def seconds_left(rt: Runtime, task: Task) -> float:
    others = task.prompted.others_seconds if task.prompted else 0
    return rt.config.limits.task_seconds - task.seconds - others


def reached(rt: Runtime, task: Task) -> tuple[Ending, str] | None:
    """Why the task may take no further step, if that is so."""
    limits, loop = rt.config.limits, rt.config.loop
    if seconds_left(rt, task) <= 0:
        return "limit", _out_of_time(rt)
    if task.unfinished or not task.steps:
        return None
    if len(task.steps) >= limits.steps:
        return "limit", _out_of_steps(rt)
    for action in task.steps[-1][1]:
        twins = [
            other.status
            for other in task.actions
            if other.call.name == action.call.name and other.args == action.args
        ]
        recent = twins[-loop.repeated_failures :]
        if len(recent) == loop.repeated_failures and "done" not in recent:
            return "limit", f"I stopped: the same call came to nothing {len(recent)} times in a row."
    return None


def stops_early(rt: Runtime, task: Task) -> bool:
    """Whether a stop condition holds after the latest step, and the check has not sent that back."""
    if task.unfinished or not (task.steps and task.steps[-1][1]) or task.sent_back:
        return False
    return any(
        stop(steps_of(task)) for stop in (*rt.hooks.stop_when, tool_called(*rt.config.loop.stop_after))
    )


async def stop_early(rt: Runtime, state: State, task: Task) -> None:
    steps = steps_of(task)
    last = steps[-1].calls[-1]
    answer, done = steps[-1].text or last.result, last.status == "done"
    checks = rt.hooks.check if done and not task.asked.parent else None
    objection = checks and await checks(task, answer)

    def end(j: Journal) -> None:
        if not objection:
            endings.end(j, task, "done" if done else "limit", answer)
        elif any(stop(steps) for stop in rt.hooks.stop_when):  # a program's own bound, so no further step
            endings.end(j, task, "limit", f"{answer}\n\nI stopped before this passed its check: {objection}")
        else:
            endings.send_back(j, task, objection)

    await rt.change(state, end, task)


def share(rt: Runtime, j: Journal, task: Task) -> float | None:
    """A task and its children have one limit on steps and one on time between them.

    Returns the seconds that the others have used, or None where that leaves too little and ends this one.
    """
    if not (task.asked.parent or any(action.children for action in task.actions)):
        return 0
    limits, everyone = rt.config.limits, family(j.tx, task.root)
    steps = sum(len(each.steps) + each.thinking for each in everyone)
    seconds = sum(each.seconds for each in everyone)
    if steps + task.asked.depth >= limits.steps:  # each task above it needs a step to answer in
        reason = _out_of_steps(rt)
    elif seconds >= limits.task_seconds:
        reason = _out_of_time(rt)
    else:
        return seconds - task.seconds
    endings.end(j, task, "limit", reason)
    return None


def _out_of_steps(rt: Runtime) -> str:
    return f"I stopped at this task's limit of {rt.config.limits.steps} steps."


def _out_of_time(rt: Runtime) -> str:
    return f"I stopped at this task's time limit of {rt.config.limits.task_seconds:g} seconds."


async def hold_for_groups(rt: Runtime, state: State, task: Task) -> bool:
    """Rules cannot be applied while a group's members are unknown, as just after a start."""
    deadline = time.monotonic() + GROUPS_PATIENCE
    while time.monotonic() < deadline:
        await asyncio.sleep(1)
        if await rt.people.refresh():
            return False
    text = "I stopped: I cannot list a group that the settings name, so I cannot tell who may do what."
    await rt.change(state, lambda j: endings.end(j, task, "failed", text), task)
    return True
