"""Keeps the ledger a little ahead of a model call, so that a crash or a stop leaves its cost booked."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from ..approvals import budget
from ..contracts.model import Model, Reply, Request, Usage
from ..models.sending import before_sending
from ..runtime import Runtime
from ..store import StoreError
from . import prompt

EVERY = 1.0  # seconds
TOKENS_A_SECOND = 250  # the most that a model is taken to write unseen, as when it reasons
BYTES_PER_TOKEN = 3  # fewer than in most text, so this errs high


async def ask(
    rt: Runtime, reserved: budget.Reservation, model: Model, request: Request, on_text: Callable[[str], None]
) -> Reply:
    if not reserved.usd:
        return await model.ask(request, on_text)
    input, received = prompt.measure(model.name, request)[0] // BYTES_PER_TOKEN, 0
    ticking: list[asyncio.Task[None]] = []

    def count(text: str) -> None:
        nonlocal received
        received += len(text.encode(errors="replace"))
        on_text(text)

    async def book(seconds: float) -> None:
        unseen = min(request.max_tokens, int(TOKENS_A_SECOND * (seconds + EVERY)))
        usage = Usage(min(input, reserved.input), max(unseen, received // BYTES_PER_TOKEN))
        usd = rt.prices.ceiling(model.name, usage.input, usage.output)
        await rt.store.transact(lambda tx: budget.book(rt, tx, reserved.charge, usage, usd, so_far=True))

    async def tick(since: float) -> None:
        while True:
            await asyncio.sleep(EVERY)
            with suppress(StoreError):
                await book(time.monotonic() - since)

    async def begin() -> None:
        if not ticking:
            await book(0)
            ticking.append(asyncio.create_task(tick(time.monotonic())))

    try:
        async with before_sending(model, begin):
            return await model.ask(request, count)
    finally:
        for task in ticking:
            task.cancel()
