"""Keeps the ledger a little ahead of a model call, so that a crash or a stop leaves its cost booked."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from ..approvals import budget
from ..approvals.budget import Ledger
from ..contracts.model import Model, ModelError, Reply, Request, Usage
from ..journal.tasks import Task
from ..models.prices import Prices
from ..models.sending import before_sending
from ..store import Store, StoreError, patiently
from . import prompt

log = logging.getLogger(__name__)

EVERY = 1.0  # seconds
TOKENS_A_SECOND = 250  # the most that a model is taken to write unseen, as when it reasons
BYTES_PER_TOKEN = 3  # fewer than in most text, so this errs high


@dataclass(frozen=True)
class Meter:
    store: Store
    prices: Prices
    ledger: Ledger

    async def ask(
        self, reserved: budget.Reservation, model: Model, request: Request, on_text: Callable[[str], None]
    ) -> Reply:
        if not reserved.usd:
            return await model.ask(request, on_text)
        input, received = prompt.measure(model.name, request)[0] // BYTES_PER_TOKEN, 0
        ticking: list[asyncio.Task[None]] = []
        now = asyncio.get_running_loop().time

        def count(text: str) -> None:
            nonlocal received
            received += len(text.encode(errors="replace"))
            on_text(text)

        async def book(seconds: float) -> None:
            unseen = min(request.max_tokens, int(TOKENS_A_SECOND * (seconds + EVERY)))
            usage = Usage(min(input, reserved.input), max(unseen, received // BYTES_PER_TOKEN))
            usd = self.prices.ceiling(model.name, usage.input, usage.output)
            await self.store.transact(
                lambda tx: self.ledger.book(tx, reserved.charge, usage, usd, so_far=True)
            )

        async def tick(since: float) -> None:
            while True:
                await asyncio.sleep(EVERY)
                with suppress(StoreError):
                    await book(now() - since)

        async def begin() -> None:
            if not ticking:
                await book(0)
                ticking.append(asyncio.create_task(tick(now())))

        try:
            async with before_sending(model, begin):
                return await model.ask(request, count)
        finally:
            for task in ticking:
                task.cancel()

    async def aside(self, task: Task, model: Model, request: Request, purpose: str) -> Reply | None:
        """A call beside a task's steps, such as a summary. None where it failed or cannot be afforded."""
        tokens = prompt.measure(model.name, request)[0] + prompt.HIDDEN_PROMPT
        reserved = await self.ledger.when_free(
            lambda tx: self.ledger.reserve_model(tx, task, model.name, tokens, purpose)
        )
        if isinstance(reserved, budget.Shortfall):
            return None
        usage, request = None, replace(request, max_tokens=min(request.max_tokens, reserved.output))
        try:
            async with asyncio.timeout(self.ledger.config.limits.task_seconds):
                reply = await self.ask(reserved, model, request, lambda _: None)
            usage = reply.usage
            return reply
        except (ModelError, TimeoutError) as error:
            log.warning("task %s: the %s failed: %r", task.id, purpose, error)
            usage = error.usage if isinstance(error, ModelError) else None
            return None
        finally:
            await self.settle(reserved.charge, model, usage)

    async def settle(self, charge: int, model: Model, usage: Usage | None) -> None:
        settle = partial(self.store.transact, lambda tx: self.ledger.close(tx, charge, model.name, usage))
        await (patiently(settle) if usage else settle())  # a reply that is paid for waits for room
