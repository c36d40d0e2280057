"""One model call: reserve its cost, stream it, and record the reply or the failure."""

import asyncio
import json
import logging
import time
from dataclasses import replace
from functools import partial

from ..approvals import budget, endings, gate, holds
from ..contracts.control import StepPlan
from ..contracts.errors import SetupError
from ..contracts.model import Call, Model, ModelError, Reply, Request
from ..journal import Journal, sources
from ..journal.events import ModelFailed, Prompted, Replied
from ..journal.state import State
from ..journal.tasks import Task, steps_of
from ..runtime import Runtime
from ..store import patiently
from . import compaction, limits, metering, outages, prompt

log = logging.getLogger(__name__)

CUT_OFF = "\n\n(Cut off at the output limit. An owner can raise `limits.output_tokens`.)"


async def step(rt: Runtime, state: State, task: Task) -> None:
    too_long = bool(task.failures) and task.failures[-1].kind == "too_long"
    since = task.failures[-1].at if too_long else task.steps[-1][0].at if task.steps else task.asked.at
    just_compacted = state.shelved and state.shelved.at >= since
    if not just_compacted and (too_long or compaction.fullness(rt, state) > 2):
        return await compaction.compact(rt, state.conversation, urgent=True)

    plan = (rt.hooks.prepare_step and rt.hooks.prepare_step(steps_of(task))) or StepPlan()
    ready = await rt.act_on(state, lambda j: _reserve(rt, j, task, plan), task)
    if not ready:
        return await asyncio.sleep(budget.POLL)
    model, request, reserved = ready

    def stream(text: str) -> None:
        rt.progress[task.id] = rt.progress.get(task.id, "") + text

    rt.progress.pop(task.id, None)
    try:
        async with asyncio.timeout(limits.seconds_left(rt, task)):
            reply = await metering.ask(rt, reserved, model, request, stream)
    except (ModelError, TimeoutError) as error:
        fault = error if isinstance(error, ModelError) else ModelError("lost", "The model took too long.")
        return await rt.change(state, lambda j: _failed(rt, j, task, model, fault), task)

    objection, at = reply.mistake or None, time.time()  # a wait for room on the disk is not the task's time
    if (
        rt.hooks.check
        and task.prompted
        and not (objection or reply.calls or reply.paused or task.asked.parent)
    ):
        charge = task.prompted.charge  # settled first, or a judge would wait for it
        await rt.keep(state, lambda j: budget.close(rt, j.tx, charge, model.name, reply.usage))
        objection = await patiently(partial(rt.hooks.check, task, reply.text))
    await rt.keep(state, lambda j: _replied(rt, j, j.state.tasks[task.id], model, reply, objection, at), task)


def _choose(rt: Runtime, task: Task, wanted: str | Model | None) -> Model:
    models = rt.models
    refused = any(failure.kind == "refused" for failure in task.failures)
    # During an outage the two take turns, so that whichever is back first is used.
    if "fallback" in models and (
        refused or (len(task.failures) >= outages.QUICK_TRIES and len(task.failures) % 2)
    ):
        return models["fallback"]
    if isinstance(wanted, str) and wanted not in models:
        raise SetupError(f"prepare_step chose the model {wanted!r}, which is not among {', '.join(models)}.")
    if wanted:
        return models[wanted] if isinstance(wanted, str) else wanted
    stumbles = sum(any(action.status == "failed" for action in actions) for _, actions in task.steps)
    return models["strong" if "strong" in models and stumbles >= rt.config.loop.escalate_after else "main"]


def _reserve(
    rt: Runtime, j: Journal, task: Task, plan: StepPlan
) -> tuple[Model, Request, budget.Reservation] | None:
    if (others_seconds := limits.share(rt, j, task)) is None:
        return None
    switched = j.tx.note("model", str(task.place)) or j.tx.note("model", task.place.room)
    role = "planner" if prompt.plans(rt, task) else task.asked.role
    model = _choose(
        rt, task, plan.model or next((name for name in (role, switched) if name in rt.models), None)
    )
    if outages.wait_for_turn(rt, j, task, model.name):
        return None
    if task.asked.only is not None:
        only = task.asked.only
        plan = replace(
            plan, tools=only if plan.tools is None else [name for name in plan.tools if name in only]
        )
    request = prompt.request(rt, j.state, task, plan)
    size, prefix = prompt.measure(model.name, request)
    tokens = prompt.most_tokens(j.state, size, prefix)
    purpose, reasons = "retry" if task.failures else "step", getattr(model, "reasons", False)
    reserved = budget.reserve_model(rt, j.tx, task, model.name, tokens, purpose, reasons)
    if isinstance(reserved, budget.Shortfall):
        holds.fall_short(rt, j, task, reserved)
        return None
    j.append(
        Prompted(
            task=task.id,
            charge=reserved.charge,
            model=model.name,
            size=size,
            prefix=prefix,
            only=None if plan.tools is None else tuple(plan.tools),
            others_seconds=others_seconds,
            outside=tuple(j.state.outside),
        )
    )
    return model, replace(request, max_tokens=reserved.output), reserved


def _replied(
    rt: Runtime, j: Journal, task: Task, model: Model, reply: Reply, objection: str | None, at: float
) -> None:
    assert task.prompted
    usd = budget.close(rt, j.tx, task.prompted.charge, model.name, reply.usage)
    outages.answered(rt, j.tx, model.name)
    if sources.was_outdated(j.tx, f"charge {task.prompted.charge}"):
        reason = "Words in its prompt were erased, so it is asked again."
        return j.append(ModelFailed(task=task.id, kind="outdated", reason=reason))
    calls = tuple(
        _storable(rt, call, f"{task.id}-{n}") for n, call in enumerate(reply.calls, len(task.actions) + 1)
    )
    text = rt.redact(reply.text)
    j.append(
        Replied(
            task=task.id,
            at=at,
            usage=reply.usage,
            usd=usd,
            cut_off=reply.cut_off,
            paused=reply.paused,
            outside=reply.outside,
            text=text,
            calls=calls,
            native=reply.native if rt.redact(reply.native) == reply.native else "",
        )
    )
    tries = rt.config.loop.repeated_failures
    if reply.mistake and sum(not (step.text or step.calls) for step, _ in task.steps[-tries:]) == tries:
        endings.end(j, task, "failed", f"I stopped: {model.name} gave no usable reply in {tries} tries.")
    elif objection:
        endings.send_back(j, task, objection)
    elif not calls and not reply.paused:
        endings.end(j, task, "done", text.strip() + (CUT_OFF if reply.cut_off else ""))


def _storable(rt: Runtime, call: Call, id: str) -> Call:
    """Arguments that JSON cannot carry as they are become text, which the guard refuses."""
    args = call.args
    if isinstance(args, dict):
        try:
            if not gate.nests_within(args, rt.config.limits.argument_depth):
                raise ValueError
            json.dumps(args, ensure_ascii=False, allow_nan=False).encode()
        except ValueError:
            args = "(unusable)"
    return Call(rt.redact(call.name), rt.redact(args) if isinstance(args, str) else args, call.id or id)


def _failed(rt: Runtime, j: Journal, task: Task, model: Model, error: ModelError) -> None:
    assert task.prompted
    budget.close(rt, j.tx, task.prompted.charge, model.name, error.usage)
    reason = rt.redact(str(error))
    log.warning("task %s: %s failed: %s", task.id, model.name, reason)
    if error.kind in ("busy", "lost"):
        return outages.failed(rt, j, task, model.name, error, reason)
    again = any(failure.kind == error.kind for failure in task.failures)
    j.append(ModelFailed(task=task.id, kind=error.kind, model=model.name, reason=reason))
    if again or not (error.kind == "too_long" or "fallback" in rt.models):
        endings.end(j, task, "failed", reason)
