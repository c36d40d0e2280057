"""The loop: fold the journal, take the next step, record it, and again, until there is nothing to do."""

import asyncio
import logging
import time
from functools import partial

from ..approvals import budget, cards, drawing, endings, guard, holds
from ..contracts.errors import SetupError
from ..delivery import progress
from ..journal import Journal
from ..journal.events import Crashed, Joined
from ..journal.state import State
from ..journal.tasks import Task
from ..runtime import Runtime, TaskOver
from ..store import StoreError
from . import asking, briefing, compaction, delegation, limits, outages

log = logging.getLogger(__name__)

MOST_CRASHES = 3


async def advance(rt: Runtime, conversation: str) -> None:
    await rt.people.refresh()
    while not rt.closing:
        state, task = await rt.change(conversation, partial(_begin, rt))
        if not task:
            return compaction.in_background(rt, state)
        async with progress.showing(rt, task):
            while await _take_step(rt, state, task) and not state.stale and not rt.closing:
                following = await rt.change(state, partial(_next, rt))
                if not following and not state.stale:
                    return compaction.in_background(rt, state)
                if following is not task or state.stale:
                    break


async def _step(rt: Runtime, state: State, task: Task) -> None:
    if limits.stops_early(rt, task):
        await limits.stop_early(rt, state, task)
    elif reason := limits.reached(rt, task):
        await rt.change(state, lambda j: endings.end(j, task, *reason), task)
    elif returned := next((action for action in task.unfinished if action.children), None):
        await rt.act_on(state, lambda j: delegation.collect(rt, j, task, returned), task)
    elif task.unfinished:
        await guard.step(rt, state, task)
    elif _followers(state, task):
        await rt.change(state, partial(_join, task), task)
    elif task.unread:
        await briefing.read_attachment(rt, state, task)
    else:
        await briefing.recall(rt, state, task)
        await asking.step(rt, state, task)


async def _take_step(rt: Runtime, state: State, task: Task) -> bool:
    """Run a step where `stop` can cancel it. Returns whether the state can still be trusted."""
    step = rt.spawn(task.id, _step(rt, state, task))
    await asyncio.wait([step])
    if step.cancelled() or not (error := step.exception()) or isinstance(error, TaskOver):
        return not step.cancelled()
    if isinstance(error, StoreError):
        raise error

    cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
    unforeseen = f"I ran into an error ({cause}). The log has the details."
    reason = rt.redact(str(error)) if isinstance(error, SetupError) else unforeseen

    def give_up(j: Journal) -> None:
        if (now := j.state.tasks.get(task.id)) and not now.over:
            endings.end(j, now, "failed", reason)

    await rt.change(state.conversation, give_up)
    return False


def _begin(rt: Runtime, j: Journal) -> tuple[State, Task | None]:
    """Nothing else advances this conversation, so whatever is under way and is nobody's was cut off."""
    for task in j.state.open_tasks:
        if task.id in rt.work or (task.status == "background" and rt.engine.runs_elsewhere(j.tx, task.id)):
            continue
        if task.thinking or task.fetching or task.running:
            _recover(j, task)
    return j.state, _next(rt, j)


def _recover(j: Journal, task: Task) -> None:
    if task.status == "background":
        for card in task.open_cards:
            drawing.close(j, task, card, "closed", text="a restart interrupted the call")
        name = task.running[0].tool
        return endings.end(
            j, task, "failed", f"A restart interrupted `{name}`. It may have done part of its work."
        )
    if task.thinking and task.prompted:
        budget.write_off(j.tx, task.prompted.charge)
    j.append(Crashed(task=task.id))
    if task.crashes >= MOST_CRASHES and not any(action.in_doubt for action in task.unfinished):
        log.error("task %s was set aside after %d crashes", task.id, task.crashes)
        endings.end(
            j, task, "failed", f"I set this task aside: sayso stopped {task.crashes} times while on it."
        )


def _next(rt: Runtime, j: Journal) -> Task | None:
    """The task to work on now."""
    look_again = min(filter(None, [holds.tend(rt, j), cards.tend(rt, j)]), default=None)
    ready = [task for task in j.state.open_tasks if task.status in ("queued", "working")]
    task = j.state.current if j.state.current in ready else next(iter(ready), None)
    if j.tx.note("paused"):
        task = None
    elif task and (retry_at := outages.next_try(j.tx, task)) > time.time():
        task, look_again = None, min(retry_at, look_again or retry_at)
    j.tx.set_timer(j.state.conversation, look_again)
    return task


def _followers(state: State, task: Task) -> list[Task]:
    """New messages from its requester, which join it before its next model call."""
    return [
        other
        for other in state.open_tasks
        if other.status == "queued" and task.id in other.behind and not other.cards
        if other.person.id == task.person.id and not (other.asked.unattended or task.asked.unattended)
    ]


def _join(task: Task, j: Journal) -> None:
    for other in _followers(j.state, task):
        j.append(Joined(task=other.id, into=task.id))
        progress.conclude(j.tx, other, None)
