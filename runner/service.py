"""Opens a home, and serves it: the engine, the courier and each platform's connection."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from .approvals.people import People
from .approvals.policy import Policy
from .contracts.channel import Channel
from .contracts.config import Config
from .contracts.redact import Redactor
from .core import disk_watch, loop, results
from .core.listener import Connection
from .core.receiver import Commands
from .delivery.courier import Courier
from .models.prices import Prices
from .runtime import Runtime
from .store import Unreadable
from .store.home import Seat, alone, postgres, prepare

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_home(
    home: Path,
    config: Config,
    *,
    channels: Sequence[Channel] = (),
    owners: Iterable[str] = (),
    users: Iterable[str] = (),
    secrets: Iterable[str] = (),
    model_url: str = "",
    wait: float = 0,
    seat: Seat | None = None,
) -> AsyncIterator[Runtime]:
    """Own a home for a while or, given a seat, share it. Nothing advances until it is served."""
    by_name = {channel.name: channel for channel in channels}
    people = People(owners, users, config, by_name)
    policy = Policy(config, people)
    prepare(home)

    def kinds() -> list[str]:
        return [] if rt.closing else [*by_name, *rt.hooks.jobs]

    opening = postgres("cluster").joined(home, seat, wait, by_name, kinds) if seat else alone(home, wait)
    async with opening as (store, engine):
        people.consult(store)
        prices, redact = Prices(config.prices, model_url), Redactor(secrets)
        rt: Runtime = Runtime(home, config, store, engine, people, policy, prices, redact, by_name)
        rt.tools["read_result"] = results.reader(store)
        store.listen("ended", rt.cancel)
        yield rt


class Runner:
    def __init__(self, rt: Runtime) -> None:
        self.rt = rt
        self.connections: dict[str, Connection] = {}
        self._courier = Courier(rt.store, rt.channels, rt.redact)

    @asynccontextmanager
    async def listening(self, commands: Commands | None = None) -> AsyncIterator[None]:
        """Take in messages and deliver posts. That needs no model, so it need not wait for one."""
        for name, channel in self.rt.channels.items():
            self.connections[name] = Connection(self.rt, channel, self._courier, commands)
        services = [self._courier.run(), *(connection.run() for connection in self.connections.values())]
        tasks = list(map(_start, [*services, disk_watch.watch(self.rt)]))
        try:
            yield
            for connection in self.connections.values():
                if not connection.fault:
                    await connection.forgive()
        finally:
            await _cancel(tasks)

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """Advance tasks. On a clean exit, what is under way gets a bounded time to finish."""
        rt = self.rt
        for name in {model.name for model in rt.models.values()}:
            if caveat := rt.prices.caveat(name):
                log.warning("%s Set its price under [prices] in sayso.toml.", caveat)
        engine = _start(rt.engine.run(self._advance))
        try:
            yield
            rt.closing = True
            deadline = time.monotonic() + rt.config.limits.shutdown_seconds
            while (rt.work or self._courier.delivering) and time.monotonic() < deadline:
                await asyncio.sleep(0.01)
        finally:
            await _cancel([engine])
            await _cancel([task for tasks in rt.work.values() for task in tasks])

    async def _advance(self, key: str) -> None:
        kind = key.partition(":")[0]
        try:
            if job := self.rt.hooks.jobs.get(kind):
                await job(key)
            elif kind in self.rt.channels:  # the rest waits for a process that serves its platform
                await loop.advance(self.rt, key)
        except Unreadable as error:  # outside a transaction, which would have seen to it
            if self.rt.store.mend:
                await self.rt.store.mend(error)
            raise


def _start(service: Coroutine[None, None, None]) -> asyncio.Task[None]:
    """A service runs until it is cancelled, so any other end must be heard of."""

    def report(task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            log.critical("A part of sayso has stopped. Restart it.", exc_info=task.exception())

    task = asyncio.create_task(service)
    task.add_done_callback(report)
    return task


async def _cancel(tasks: Sequence[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
