"""The deployment on Postgres: it kills and freezes the workers and the gateway, and crashes the server."""

import asyncio
import signal
from collections import Counter
from contextlib import AsyncExitStack
from functools import partial
from random import Random

import psutil

from fakes.postgres import Postgres

from .processes import Forked

# Longer than a lease, and shorter, in seconds.
FREEZES = (13, 2)
OUTAGES = (0, 12)


def _is_gateway(member):
    return any(socket.status == psutil.CONN_LISTEN for socket in psutil.Process(member.pid).net_connections())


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
                await stack.enter_async_context(Forked(self._folder, env, *role, "--wait")) for role in roles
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
            while not (gateways := [member for member in self._members[:2] if _is_gateway(member)]):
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
