"""The chaos run on Postgres: it kills and freezes three workers and the gateway, and restarts Postgres.

python benchmarks/chaos_postgres.py --kills 20 --messages 400 --seed 1
"""

import asyncio
import signal
import sys
from collections import Counter
from contextlib import AsyncExitStack
from functools import partial
from random import Random

import chaos
import psutil
from chaos_processes import Forked

from fakes.postgres import Postgres

# Longer than a lease, and shorter, in seconds.
FREEZES = (13, 2)
OUTAGES = (0, 12)


class Member(Forked):
    @property
    def is_gateway(self):
        sockets = psutil.Process(self._pid).net_connections()
        return any(socket.status == psutil.CONN_LISTEN for socket in sockets)


class Cluster:
    def __init__(self, folder, env):
        self._folder, self._env = folder, env
        self._random, self._blows, self._dealt = Random(1), [], Counter()

    async def __aenter__(self):
        async with AsyncExitStack() as stack:
            self._server = stack.enter_context(Postgres(durable=True))
            env = self._env | {"SAYSO_DATABASE_URL": self._server.database()}
            roles = [("run", "--concurrency=0")] * 2 + [("worker",)] * 3
            self._members = [
                await stack.enter_async_context(Member(self._folder, env, *role, "--wait")) for role in roles
            ]
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *error):
        await self._stack.aclose()
        for name, count in sorted(self._dealt.items()):
            print(f"{count:7,} {name}")

    @property
    def exits(self):
        return [exit for member in self._members for exit in member.exits]

    async def strike(self, note_kill):
        """Each kind of blow in turn, shuffled."""
        if not self._blows:
            self._blows = [(f"Postgres down for {s} s", partial(self._outage, s)) for s in OUTAGES]
            for whom in ("worker", "gateway"):
                self._blows += [(f"{whom} killed", partial(self._kill, whom))] * 2
                self._blows += [(f"{whom} frozen for {s} s", partial(self._freeze, whom, s)) for s in FREEZES]
            self._random.shuffle(self._blows)
        name, blow = self._blows.pop()
        self._dealt[name] += 1
        await self._find("gateway")
        await blow(note_kill)

    async def _find(self, whom):
        if whom == "worker":
            return self._random.choice(self._members[2:])
        async with asyncio.timeout(120):
            while not (gateways := [member for member in self._members[:2] if member.is_gateway]):
                await asyncio.sleep(0.2)
        return gateways[0]

    async def _kill(self, whom, note_kill):
        member = await self._find(whom)
        await member.kill()
        await note_kill()
        await member.start()

    async def _freeze(self, whom, seconds, note_kill):
        member = await self._find(whom)
        member.signal(signal.SIGSTOP)
        try:
            await note_kill()
            await asyncio.sleep(seconds)
        finally:
            member.signal(signal.SIGCONT)

    async def _outage(self, seconds, note_kill):
        await asyncio.to_thread(self._server.stop)
        await note_kill()
        await asyncio.sleep(seconds)
        await asyncio.to_thread(self._server.start)


if __name__ == "__main__":
    chaos.run = partial(chaos.run, deployment=Cluster)
    sys.exit(chaos.main())
