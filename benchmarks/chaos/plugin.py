"""The chaos run's plugin. Each side effect is a synced line in a file that sayso knows nothing of."""

import asyncio
import json
import os
import random
import time

from sayso import Context, tool


async def _effect(name, message, ctx):
    await asyncio.sleep(random.uniform(0, 0.1))  # so that kills land on both sides of it
    with open("effects.jsonl", "a") as file:
        file.write(json.dumps([time.monotonic(), name, message, ctx.call_id]) + "\n")
        file.flush()
        os.fsync(file.fileno())
    await asyncio.sleep(random.uniform(0, 0.1))


@tool(risk="critical")
async def pay(message: str, ctx: Context) -> None:
    """Pay. Each run pays again."""
    await _effect("pay", message, ctx)


@tool(idempotent=True)
async def put(message: str, ctx: Context) -> None:
    """Store something, under the call's id."""
    await _effect("put", message, ctx)


@tool(risk="read")
async def look(message: str) -> None:
    """Look something up."""
    await asyncio.sleep(random.uniform(0, 0.1))
