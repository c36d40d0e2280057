"""A model call beside a task's own steps, such as a summary or a judgement. It is reserved like any other."""

import asyncio
import logging
from dataclasses import replace
from functools import partial

from ..approvals import budget
from ..contracts.model import Model, ModelError, Reply, Request
from ..journal.tasks import Task
from ..runtime import Runtime
from ..store import patiently
from . import metering, prompt

log = logging.getLogger(__name__)

SECONDS = 120


async def ask(rt: Runtime, task: Task, model: Model, request: Request, purpose: str) -> Reply | None:
    """None where the budget or the model would not have it."""
    tokens = prompt.measure(model.name, request)[0] + prompt.HIDDEN_PROMPT
    reserved = await budget.when_free(
        rt, lambda tx: budget.reserve_model(rt, tx, task, model.name, tokens, purpose)
    )
    if isinstance(reserved, budget.Shortfall):
        return None
    usage, charge = None, reserved.charge
    try:
        async with asyncio.timeout(SECONDS):
            request = replace(request, max_tokens=min(request.max_tokens, reserved.output))
            reply = await metering.ask(rt, reserved, model, request, lambda _: None)
        usage = reply.usage
        return reply
    except (ModelError, TimeoutError) as error:
        log.warning("task %s: the %s failed: %r", task.id, purpose, error)
        usage = error.usage if isinstance(error, ModelError) else None
        return None
    finally:
        settle = partial(rt.store.transact, lambda tx: budget.close(rt, tx, charge, model.name, usage))
        await (patiently(settle) if usage else settle())  # a reply that is paid for waits for room
