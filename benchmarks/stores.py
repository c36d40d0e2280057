"""Compares SQLite with Postgres in one process, with a platform and a model that answer at once.

python -m benchmarks.stores
"""

import argparse
import asyncio
import contextlib
import logging
import tempfile
import time
from statistics import median

from fakes.platform import until
from fakes.postgres import Postgres
from harness import Bot

from .prompts import timed


async def measure(env, options):
    bot = await Bot(lambda request: "Hello.", env=env | {"SAYSO_USERS": "chat:*"}).start()
    times = [await timed(bot.chat, 100 + number, "hi") for number in range(options.messages)]
    start = time.perf_counter()
    await asyncio.gather(*(bot.chat.say(100_000 + number, "hi") for number in range(options.chats)))
    await until(lambda: len(bot.chat.endings()) == options.messages + options.chats, 120)
    rate = options.chats / (time.perf_counter() - start)
    await bot.stop()
    return f"median {median(times):.1f} ms; {options.chats} conversations at once, {rate:.0f} a second"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--messages", type=int, default=30, help="timed one by one")
    parser.add_argument("--chats", type=int, default=100, help="at once")
    options = parser.parse_args()
    if options.messages < 1 or options.chats < 1:
        parser.error("give at least 1 message and 1 chat")
    logging.disable(logging.WARNING)
    with Postgres(durable=True) as server:
        for name, env in (("SQLite", {}), ("Postgres", {"SAYSO_DATABASE_URL": server.database()})):
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                print(f"{name}: {asyncio.run(measure(env, options))}")


if __name__ == "__main__":
    main()
