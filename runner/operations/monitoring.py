"""What an operator watches: health, metrics, the audit log, and each task's course."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, get_args

from ..approvals.budget import EVERYONE, Ledger
from ..contracts.errors import needs_extra
from ..core.listener import Listener
from ..journal import audit
from ..journal.events import Ending
from ..journal.tasks import OPEN
from ..store import Store, StoreError, Tx
from ..store.queries import monitoring as queries
from .milestones import Milestones

HEALTH_SECONDS = 5


@dataclass(frozen=True)
class Monitoring:
    store: Store
    ledger: Ledger
    listeners: Mapping[str, Listener]

    async def paused(self) -> bool:
        return bool(await self.store.read(queries.PAUSED))

    async def audit_log(self) -> list[audit.Entry]:
        return await audit.entries(self.store)

    async def health(self) -> dict[str, Any]:
        """It is ok while the database takes writes and every platform is connected."""

        def probe(tx: Tx) -> bool:
            tx.set_note("health", "", str(time.time()))  # only a write notices a full disk
            return bool(tx.note("paused"))

        database, paused = "ok", None
        try:
            paused = await asyncio.wait_for(self.store.transact(probe), HEALTH_SECONDS)
        except StoreError as error:
            database = str(error)
        except TimeoutError:
            database = f"no answer in {HEALTH_SECONDS} seconds"
        platforms = {
            name: {"ok": not listener.fault, "since": listener.since, "fault": listener.fault}
            for name, listener in self.listeners.items()
        }
        ok = database == "ok" and all(platform["ok"] for platform in platforms.values())
        return {"ok": ok, "database": database, "paused": paused, "platforms": platforms}

    async def metrics(self) -> dict[str, Sequence[Sequence[Any]]]:
        """Each metric's samples. A sample is its labels' values, and then a number."""
        today = self.ledger.today()
        [single] = await self.store.read(queries.SINGLE_METRICS, time.time(), today, EVERYONE)
        tasks = dict(map(tuple, await self.store.read(queries.TASKS_BY_STATUS)))
        tokens = await self.store.read(queries.TOKENS_ON_DAY, today)
        return {
            **{name: [(number,)] for name, number in dict(single).items()},
            "platform_up": [(name, not listener.fault) for name, listener in self.listeners.items()],
            "tasks_open": [(status, tasks.get(status)) for status in OPEN],
            "tasks_ended_total": [(outcome, tasks.get(outcome)) for outcome in get_args(Ending)],
            "tokens_today": [(row["model"], way, row[way]) for row in tokens for way in ("input", "output")],
        }

    @asynccontextmanager
    async def following(self, words: bool, url: str | None, headers: dict[str, str]) -> AsyncIterator[None]:
        """Log each task's milestones and, given a collector's address, trace it."""
        async with AsyncExitStack() as stack:
            trace = None
            if url:
                with needs_extra("otel"):
                    from .traces import Traces
                traces = Traces(self.store, url, headers)
                stack.push_async_callback(asyncio.to_thread, traces.close)
                trace = traces.add
            async with Milestones(self.store, words, trace).following():
                yield
