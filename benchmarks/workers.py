"""Measures three workers against one, and how soon a dead worker's conversation is taken over.

python -m benchmarks.workers

It starts a Postgres of its own, a gateway that advances nothing, and real workers, all on loopback.
"""

import argparse
import asyncio
import logging
import signal
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from fakes.chat import obey
from fakes.platform import until
from fakes.postgres import Postgres
from fakes.provider import FakeProvider
from fakes.telegram import FakeTelegram
from sayso.runner.contracts.text import counted

from .chaos.processes import Forked

PLUGIN = '''
import asyncio, os
from sayso import tool

@tool(risk="read")
async def wait(seconds: float) -> None:
    """Wait."""
    with open("calls.txt", "a") as calls:
        print(os.getpid(), file=calls)
    await asyncio.sleep(seconds)
'''
SETTINGS = 'plugins = ["waiting.py"]\nshell.enabled = false\nconsole.enabled = false\n'
PATIENCE = 300  # seconds


class Bench:
    def __init__(self, folder, telegram):
        self.folder, self.telegram, self.people = folder, telegram, 0

    def calls(self):
        """The process that began each."""
        return [int(pid) for pid in (self.folder / "calls.txt").read_text().split()]

    async def ask(self, seconds):
        self.people += 1  # each in a conversation of their own
        await self.telegram.say(self.people, f'do wait {{"seconds": {seconds}}}')

    async def answered(self):
        await until(lambda: len(self.telegram.find("✓ wait")) == self.people, PATIENCE)

    async def burst(self, count, seconds):
        """Returns the seconds until all are answered."""
        started = time.monotonic()
        for _ in range(count):
            await self.ask(seconds)
        await self.answered()
        return time.monotonic() - started

    async def warm(self, workers, concurrency):
        """A worker's first call loads libraries."""
        while not {worker.pid for worker in workers} <= set(self.calls()):
            await self.burst(len(workers) * concurrency, 1)

    async def takeover(self, workers, blow):
        """Returns the seconds from the blow until another worker has begun the call again."""
        before = len(self.calls())
        await self.ask(3)
        [pid] = await until(lambda: self.calls()[before:])
        [victim] = [worker for worker in workers if worker.pid == pid]
        victim.signal(blow)
        started = time.monotonic()
        await until(lambda: self.calls()[before + 1 :], PATIENCE)
        seconds = time.monotonic() - started
        await victim.kill()
        await self.answered()
        return seconds


async def measure(folder, server, args):
    (folder / "waiting.py").write_text(PLUGIN)
    (folder / "sayso.toml").write_text(SETTINGS)
    (folder / "calls.txt").touch()
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        telegram = await enter(FakeTelegram(rate_limits=False, check=False))
        env = telegram.env | (await enter(FakeProvider(obey))).env
        env |= {"SAYSO_HOME": str(folder / "home"), "SAYSO_DATABASE_URL": server.database()}
        env |= {"SAYSO_OWNERS": telegram.person(1), "SAYSO_USERS": "telegram:*"}
        await enter(Forked(folder, env, "run", "--concurrency=0"))
        await until(lambda: telegram.online, PATIENCE)

        bench, workers, seconds = Bench(folder, telegram), [], {}
        for count in (1, 3):
            while len(workers) < count:
                workers.append(
                    await enter(Forked(folder, env, "worker", f"--concurrency={args.concurrency}"))
                )
            await bench.warm(workers, args.concurrency)
            seconds[count] = await bench.burst(args.tasks, args.seconds)
            print(f"{seconds[count]:6.1f} s for {args.tasks} tasks with {counted(count, 'worker')}")
        print(f"{seconds[1] / seconds[3]:6.2f} times as fast with three")
        for name, blow in (("killed", signal.SIGKILL), ("frozen", signal.SIGSTOP)):
            print(f"{await bench.takeover(workers, blow):6.1f} s to take over from a {name} worker")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tasks", type=int, default=48)
    parser.add_argument("--concurrency", type=int, default=4, help="of each worker")
    parser.add_argument("--seconds", type=float, default=5, help="that each task's tool waits")
    args = parser.parse_args()
    if args.tasks < 1 or args.concurrency < 1 or not 0 <= args.seconds < 30:
        parser.error("it takes at least one task, a concurrency of at least 1, and under 30 seconds")
    logging.getLogger("aiohttp.server").disabled = True  # a kill cuts off requests
    with tempfile.TemporaryDirectory(prefix="sayso-workers-") as folder, Postgres(durable=True) as server:
        asyncio.run(measure(Path(folder), server, args))


if __name__ == "__main__":
    main()
