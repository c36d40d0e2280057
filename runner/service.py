"""Opens a home, and serves it: the engine, the courier and each platform's connection."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from .approvals.admission import Admission
from .approvals.budget import Ledger, dollars
from .approvals.cards import Cards
from .approvals.decisions import Decisions
from .approvals.gate import Gate
from .approvals.guard import Guard
from .approvals.holds import Holds
from .approvals.leaks import Leaks
from .approvals.people import People, is_group
from .approvals.policy import Policy
from .contracts.channel import Channel
from .contracts.config import Config
from .contracts.model import Model
from .contracts.redact import Redactor
from .core.asking import Asker
from .core.briefing import Briefing
from .core.calls import Calls
from .core.compaction import Compaction
from .core.contexts import Contexts
from .core.delegation import Delegator
from .core.disk_watch import DiskWatch
from .core.disk_watch import low as low_on_disk
from .core.hooks import Hooks
from .core.intake import Intake
from .core.listener import Listener
from .core.loop import Loop
from .core.metering import Meter
from .core.outages import Outages
from .core.progress import Progress
from .core.prompt import Prompts
from .core.receiver import Commands
from .core.results import Results, reader
from .core.work import Work
from .delivery.courier import Courier
from .journal.access import Journals
from .models.prices import Prices
from .operations.data import Examination, copy_database, examine, exporting, move_to_postgres
from .operations.deed import Deed
from .operations.money import CAPS, MoneyOperations
from .operations.monitoring import Monitoring
from .operations.people import PeopleOperations
from .operations.policy import PolicyDraft, PolicyOperations
from .operations.tasks import TaskOperations
from .operations.web import Board, Idempotency, NotStarted, TaskView, Tokens, Web, digest
from .runtime import Runtime
from .store import StoreError, Unreadable
from .store.home import DATABASE, MOVED, ROOM_TO_START, Home, Membership, alone, postgres, prepare
from .store.snapshots import NewerFormat

__all__ = ["Board", "Idempotency", "NotStarted", "Service", "StoreError", "Tokens", "digest", "is_group"]
__all__ += ["DATABASE", "MOVED", "ROOM_TO_START", "Examination", "NewerFormat", "examine", "low_on_disk"]
__all__ += ["TaskView", "copy_database", "exporting", "move_to_postgres", "open_home"]

__all__ += ["CAPS", "Deed", "PolicyDraft", "dollars"]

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
    membership: Membership | None = None,
) -> AsyncIterator[Runtime]:
    """Own a home for a while or, given a membership, share it. Nothing advances until it is served."""
    by_name = {channel.name: channel for channel in channels}
    people = People(owners, users, config, by_name)
    policy = Policy(config, people)
    prepare(home)

    hooks, work = Hooks(), Work()

    def kinds() -> list[str]:
        return [] if work.closing else [*by_name, *hooks.jobs]

    opening = (
        postgres("cluster").joined(home, membership, wait, by_name, kinds)
        if membership
        else alone(home, wait)
    )
    async with opening as (store, engine):
        people.consult(store)
        prices, redact = Prices(config.prices, model_url), Redactor(secrets)
        folders, journals, progress = Home(home), Journals(store), Progress(store, redact)
        tools, models = {"read_result": reader(store)}, dict[str, Model]()
        ledger, cards = Ledger(config, store, people, prices), Cards(config, people)
        holds, meter = Holds(config, ledger, cards), Meter(store, prices, ledger)
        contexts = Contexts(config, folders, store, journals, redact, progress, ledger, cards)
        leaks = Leaks(config, lambda url: hooks.lists_site(url), tools)
        gate = Gate(config, policy, contexts.of, tools, leaks)
        decisions = Decisions(config, store, people, redact, tools, ledger, cards, gate)
        admission = Admission(store, people, redact, decisions)
        intake, results = Intake(config, people, redact, admission), Results(config, redact)
        guard, delegator = (
            Guard(config, people, redact, ledger, cards, holds, gate),
            Delegator(config, tools, results),
        )
        outages, prompts = Outages(config, people, models), Prompts(config, tools)
        loop = Loop(
            *(config, hooks, journals, engine, work, people, redact, progress, cards, holds),
            Briefing(config, redact, hooks, contexts, by_name, results),
            Compaction(config, redact, journals, work, tools, models, meter),
            Asker(config, redact, hooks, progress, models, ledger, holds, outages, prompts, meter),
            Calls(config, redact, journals, work, contexts, progress, guard, cards, delegator, results),
            delegator,
        )
        rt = Runtime(
            *(folders, config, store, engine, people, policy, prices, redact, by_name, tools, models, hooks),
            *(journals, work, progress, ledger, cards, contexts, leaks, gate, decisions, admission, intake),
            *(meter, DiskWatch(store, people, folders, by_name), loop),
        )
        store.listen("ended", work.cancel)
        yield rt


class Service:
    def __init__(self, rt: Runtime) -> None:
        self.rt = rt
        self.tasks = TaskOperations(rt.store, rt.people, rt.decisions, rt.disk_watch, rt.models)
        self.money = MoneyOperations(rt.store, rt.ledger)
        self.people = PeopleOperations(rt.store, rt.people, rt.admission, rt.channels)
        self.policy = PolicyOperations(rt.store, rt.gate, rt.channels)
        self.connections: dict[str, Listener] = {}
        self.monitoring = Monitoring(rt.store, rt.ledger, self.connections)
        self.web = Web(rt.store, rt.people, rt.redact, rt.channels, rt.intake, rt.decisions, rt.progress)
        self._courier = Courier(rt.store, rt.channels, rt.redact)

    @asynccontextmanager
    async def listening(self, commands: Commands | None = None) -> AsyncIterator[None]:
        """Take in messages and deliver posts. That needs no model, so it need not wait for one."""
        for name, channel in self.rt.channels.items():
            self.connections[name] = Listener(self.rt, channel, self._courier, commands)
        services = [self._courier.run(), *(connection.run() for connection in self.connections.values())]
        tasks = list(map(_start, [*services, self.rt.disk_watch.watch()]))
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
            rt.work.closing = True
            deadline = time.monotonic() + rt.config.limits.shutdown_seconds
            while (rt.work or self._courier.delivering) and time.monotonic() < deadline:
                await asyncio.sleep(0.01)
        finally:
            await _cancel([engine])
            await _cancel([task for tasks in rt.work.running.values() for task in tasks])

    async def _advance(self, key: str) -> None:
        kind = key.partition(":")[0]
        try:
            if job := self.rt.hooks.jobs.get(kind):
                await job(key)
            elif kind in self.rt.channels:  # the rest waits for a process that serves its platform
                await self.rt.loop.advance(key)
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
