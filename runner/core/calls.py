"""Runs calls that the guard has started, and records what came of them."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..approvals import budget, drawing, endings
from ..approvals.cards import Cards
from ..approvals.guard import Guard, Ruling
from ..contracts.config import OWNERS, Config
from ..contracts.redact import Redactor
from ..contracts.retrying import retried
from ..contracts.tool import Delegation, OutcomeUnknown, Question, Result, Tool, ToolError
from ..delivery.progress import Progress
from ..journal import Journal
from ..journal.events import Status, Terms
from ..journal.state import State
from ..journal.storage import Journals, TaskOver
from ..journal.tasks import Action, Task
from .confirming import Confirmations, Unwound
from .contexts import Contexts, Returned
from .delegation import Delegator
from .limits import seconds_left
from .results import Results
from .steps import Effect, Record
from .work import Work

log = logging.getLogger(__name__)

BROKE_OFF = (ConnectionError, TimeoutError, OutcomeUnknown)
READ_TRIES, FIRST_RETRY = 3, 0.4  # seconds
MOST_CHOICES = 8
UNKNOWN = "It may or may not have had its effect. Tell the person; do not assume either."


@dataclass(frozen=True)
class Calls:
    config: Config
    redact: Redactor
    journals: Journals
    work: Work
    contexts: Contexts
    confirmations: Confirmations
    progress: Progress
    guard: Guard
    cards: Cards
    delegator: Delegator
    results: Results

    def begin(self, j: Journal, task: Task) -> Effect | None:
        """Deal with the task's next call, or with the next several if they are all reads."""
        match self.guard.admit(j, task):
            case Ruling() as ruling if ruling.tool.preview:
                return partial(self._preview, j.state, task, ruling)
            case Ruling() as ruling:
                self.guard.ask(j, task, ruling, "")
            case budget.Shortfall(passing=True):
                return budget.pause
            case [*started] if started:
                return partial(self._run, j.state, task, started)
        return None

    async def _preview(self, state: State, task: Task, ruling: Ruling) -> Record:
        assert ruling.tool.preview
        limits = self.config.limits
        context = self.contexts.of(task, ruling.action.id, ruling.tool.name)
        try:
            async with asyncio.timeout(limits.tool_seconds):
                preview = str(await asyncio.to_thread(ruling.tool.preview, ruling.args, context) or "")
        except Exception as error:
            preview = f"(No preview: {error or type(error).__name__})"

        def ask(j: Journal, task: Task) -> None:
            if j.state is state and not state.stale:  # or its words may have been erased meanwhile
                self.guard.ask(j, task, ruling, self.redact(preview[: limits.result_characters]))

        return ask

    async def _run(self, state: State, task: Task, started: Sequence[Ruling]) -> Record | None:
        names = ", ".join(dict.fromkeys(f"`{ruling.tool.name}`" for ruling in started))
        self.progress.texts[task.id] = f"Running {names}…"
        if started[0].tool.background:
            self.work.spawn(task.id, self._in_background(state, task, started[0]))
            return None
        running = [asyncio.ensure_future(self._call(state, task, ruling)) for ruling in started]
        await asyncio.gather(*running, return_exceptions=True)  # so that none outlives the step
        records = [each.result() for each in running]

        def record_all(j: Journal, task: Task) -> None:
            for record in records:
                record(j, task)

        return record_all

    async def _in_background(self, state: State, task: Task, ruling: Ruling) -> None:
        try:
            with self.progress.showing(task):
                record = await self._call(state, task, ruling)
                await self.journals.keep(
                    state.conversation, lambda j: record(j, j.state.tasks[task.id]), task
                )
        finally:
            await self.journals.store.transact(lambda tx: tx.wake(state.conversation))

    async def _call(self, state: State, task: Task, ruling: Ruling) -> Record:
        id, tool = ruling.action.id, ruling.tool
        run = partial(self.contexts.run, task, id, tool, ruling.args)
        run_once = partial(self.confirmations.during, state.conversation, task, id, tool, run)
        seconds = tool.timeout or self.config.limits.tool_seconds
        seconds = seconds if tool.background else min(seconds, seconds_left(self.config.limits, task))
        status, value = await _attempt(task, tool, run_once, seconds)
        at = time.time()  # a wait for room on the disk is not the task's time

        try:
            kept = json.loads(json.dumps(task.state))
        except (TypeError, ValueError):
            log.warning(
                "%s left something in ctx.state that is not JSON, so it will not outlast a restart", tool.name
            )
            kept = None

        def record(j: Journal, task: Task) -> None:
            action = task.action(id)
            for card in task.open_cards:
                if card.opened.call == id:
                    drawing.close(j, task, card, "closed", text="the call is over")
            if isinstance(value, Unwound):
                return value.park(j, task)
            if isinstance(value, Delegation):
                return self.delegator.start(j, task, action, value)
            if isinstance(value, Question):
                return self._put(j, task, action, value)
            result = replace(
                value, untrusted_from=value.untrusted_from or ((tool.name,) if tool.untrusted else ())
            )
            text = self.results.shown(j.tx, task, id, result, whole=tool.name == "read_result")
            facts = {
                name: getattr(result, name)
                for name in ("untrusted_from", "images", "reveals", "public", "hits")
            }
            endings.finish(j, task, action, status, text, at=at, state=kept, **facts)

        return record

    def _put(self, j: Journal, task: Task, action: Action, question: Question) -> None:
        personal = question.to == "requester"
        terms = Terms(approvers=(task.person.id if personal else OWNERS,), personal=personal)
        choices = tuple(dict.fromkeys(self.redact(choice) for choice in question.choices if choice.strip()))
        text = self.redact(question.text)
        self.cards.open_card(
            j,
            task,
            "question",
            terms,
            call=action.id,
            tool=action.call.name,
            text=text,
            choices=choices[:MOST_CHOICES],
        )


async def _attempt(
    task: Task, tool: Tool, run: Callable[[], Awaitable[Returned | Unwound]], seconds: float
) -> tuple[Status, Returned | Unwound]:
    tries = READ_TRIES if tool.risk == "read" else 1
    try:
        async with asyncio.timeout(seconds) as deadline:
            return "done", await retried(run, BROKE_OFF, first=FIRST_RETRY, tries=tries)
    except TaskOver:
        raise
    except ToolError as error:
        return "failed", Result(str(error))
    except BROKE_OFF as error:
        if deadline.expired():
            cause = f"Timed out after {seconds:.3g} seconds."
        else:
            cause = str(error) if isinstance(error, OutcomeUnknown) else f"Broke off: {error!r}."
        return (
            ("failed", Result(cause)) if tool.risk == "read" else ("unknown", Result(f"{cause}\n{UNKNOWN}"))
        )
    except (Exception, SystemExit) as error:
        log.warning("task %s: %s raised %s", task.id, tool.name, type(error).__name__)
        cause = f"{type(error).__name__}: {error}"
        return ("failed", Result(cause)) if tool.repeatable else ("unknown", Result(f"{cause}\n{UNKNOWN}"))
