"""Writes the sample database of the current format: python tests/stored/write_sample.py

It holds a finished task, a denied call and an open card. A released format's sample is never written again.
"""

import asyncio
import sqlite3
import sys
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).absolute().parent
sys.path.insert(0, str(HERE.parent))

from harness import Bot  # noqa: E402
from sayso import tool  # noqa: E402
from sayso.runner.store import migrations  # noqa: E402

A_CENTURY = 100 * 365 * 86_400


@tool(risk="critical")
async def pay(who: str) -> str:
    """Pay someone."""
    raise AssertionError("nothing in the sample is approved")


async def write(target):
    bot = await Bot(tools=[pay], toml=f"[approvals]\nexpire_seconds = {A_CENTURY}").start()
    chat = bot.chat
    await chat.ask(4, "hello", chat=7)
    await chat.say(5, 'do pay {"who": "nobody"}', chat=8)
    await chat.press(1, await chat.card(), "Deny")
    await chat.sees("Denied by Person 1.")
    await chat.card(place=await chat.say(4, 'do pay {"who": "the baker"}', chat=7))
    await bot.stop()
    target.unlink(missing_ok=True)
    with closing(sqlite3.connect(bot.home / "sayso.db")) as db:
        db.execute("PRAGMA journal_mode = DELETE")
        db.execute("PRAGMA page_size = 1024")  # keeps the sample small
        db.execute("VACUUM INTO ?", [str(target)])


if __name__ == "__main__":
    sample = HERE / f"format-{len(migrations.scripts())}.sqlite"
    with TemporaryDirectory() as folder, chdir(folder):
        asyncio.run(write(sample))
    print(f"Wrote {sample}")
