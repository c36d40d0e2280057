"""The bounds on a task, and what happens at each."""

import asyncio
import time

from . import approvals, budget, endings
from .config import OWNERS
from .control import steps_of, tool_called
from .journal import Journal
from .journal.events import Ending, Terms
from .journal.state import State
from .journal.tasks import Task
from .runtime import Runtime

GROUPS_PATIENCE = 120  # seconds


def seconds_left(rt: Runtime, task: Task) -> float:
    return rt.config.limits.task_seconds - task.seconds


def reached(rt: Runtime, task: Task) -> tuple[Ending, str] | None:
    """Why the task may take no further step, if that is so."""
    limits, loop = rt.config.limits, rt.config.loop
    if seconds_left(rt, task) <= 0:
        return "limit", f"I stopped at this task's time limit of {limits.task_seconds:g} seconds."
    if task.unfinished or not task.steps:
        return None
    steps = steps_of(task)
    if steps[-1].calls and any(stop(steps) for stop in (*rt.hooks.stop_when, tool_called(*loop.stop_after))):
        last = steps[-1].calls[-1]
        return "done" if last.status == "done" else "limit", steps[-1].text or last.result
    if len(steps) >= limits.steps:
        return "limit", f"I stopped at this task's limit of {limits.steps} steps."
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


def fall_short(rt: Runtime, j: Journal, task: Task, shortfall: budget.Shortfall) -> None:
    if shortfall.passing:
        return
    if shortfall.cap == "task_usd":
        more = budget.dollars(budget.cap(rt, j.tx, "task_usd"))
        spent = budget.dollars(budget.task_cost(j.tx, task.root))
        text = f"{shortfall}\nSpent so far: {spent}. Extend adds {more}."
        approvals.open_card(rt, j, task, "budget", Terms(approvers=(OWNERS,)), text=text)
    else:
        endings.end(j, task, "limit", f"I stopped. {shortfall}")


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
