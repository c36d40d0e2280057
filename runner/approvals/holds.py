"""A task that a cap on spending stops is held, and goes on when the cap is raised or the day is over."""

import time

from ..contracts.channel import Post
from ..contracts.config import OWNERS
from ..delivery import outbox, progress
from ..journal import Journal, journal_of
from ..journal.events import Held, Resumed, Terms
from ..journal.tasks import Card, Task
from ..runtime import Runtime
from ..store import Tx
from . import budget, cards, drawing, endings
from .people import TERMINAL

LOOK_EVERY = 60  # seconds: a new day, or a higher cap in the settings, wakes nobody


def fall_short(rt: Runtime, j: Journal, task: Task, shortfall: budget.Shortfall) -> None:
    if shortfall.passing:
        return
    if shortfall.cap == "task_tokens":
        return endings.end(j, task, "limit", f"I stopped. {shortfall}")
    if shortfall.cap == "task_usd":
        _ask_for_more(rt, j, task, shortfall)
    else:
        budget.report_stop(rt, j.tx, task, shortfall)
        remedy = budget.how_to_raise(shortfall.cap)
        # A script at the terminal must not hang until midnight.
        if not rt.config.limits.cap_seconds or task.person.id == TERMINAL:
            return endings.end(j, task, "limit", f"I stopped. {shortfall} {remedy}")
        _, root = _root(j, task)
        if not root.asked.quiet and j.tx.first_time(f"held {root.id}"):
            text = f"{shortfall} I am holding your request, and will go on tomorrow, or once it is raised."
            progress.conclude(j.tx, root, None)
            notes = (remedy, f"task {root.id}")
            outbox.send(j.tx, root.place, Post(text, notes=notes, answers=tuple(root.messages)))
    j.append(Held(task=task.id, cap=shortfall.cap, limit=shortfall.limit, day=budget.today(rt)))
    j.tx.set_timer(j.state.conversation, time.time())  # now, or a crash would leave it held for good


def _ask_for_more(rt: Runtime, j: Journal, task: Task, shortfall: budget.Shortfall) -> None:
    """One card serves a task and all its children."""
    theirs, root = _root(j, task)
    if not _budget_card(root):
        more = budget.dollars(budget.cap(rt, j.tx, "task_usd"))
        spent = budget.stated_cost(j.tx, root.id) or "nothing"
        text = f"{shortfall}\nSpent so far: {spent}. Extend adds {more}."
        cards.open_card(rt, theirs, root, "budget", Terms(approvers=(OWNERS,)), text=text)


def look_again(tx: Tx) -> None:
    """A cap has changed."""
    for (conversation,) in tx.run("SELECT DISTINCT conversation FROM tasks WHERE status = 'waiting'"):
        tx.wake(conversation)


def tend(rt: Runtime, j: Journal) -> float | None:
    """Let go of the tasks that have room now, and end those that waited too long. Returns when to look."""
    for task in j.state.open_tasks:
        if not (held := task.held):
            continue
        daily = held.cap != "task_usd"  # the other has a card, which expires
        if budget.cap_on(rt, j.tx, task.root, held.cap) > held.limit or (
            daily and held.day != budget.today(rt)
        ):
            j.append(Resumed(task=task.id))
            theirs, root = _root(j, task)
            if not daily and (card := _budget_card(root)):
                drawing.close(theirs, root, card, "closed", text="the limit was raised")
        elif daily and time.time() - (task.first_held or held.at) > rt.config.limits.cap_seconds:
            endings.end(j, task, "limit", f"I stopped waiting. {budget.Shortfall(held.cap, held.limit)}")
    return time.time() + LOOK_EVERY if any(task.held for task in j.state.open_tasks) else None


def _root(j: Journal, task: Task) -> tuple[Journal, Task]:
    theirs = journal_of(j.tx, task.root) if task.asked.parent else j
    return theirs, theirs.state.tasks[task.root]


def _budget_card(task: Task) -> Card | None:
    return next((card for card in task.open_cards if card.opened.kind == "budget"), None)
