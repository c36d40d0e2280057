"""Wakes conversations: at least once, and never twice at a time."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol

from .store import Store, StoreError, Tx

log = logging.getLogger(__name__)

Advance = Callable[[str], Awaitable[None]]
LONGEST_SLEEP = 60  # so that a clock that jumps, as after a suspend, is noticed


class Engine(Protocol):
    def wake(self, tx: Tx, conversation: str) -> None:
        """Advance it once this commits."""

    def set_timer(self, tx: Tx, conversation: str, at: float | None) -> None:
        """Replace its one timer, which keeps waking it from then on until replaced."""

    async def run(self, advance: Advance) -> None: ...


class LocalEngine:
    """For one process. A wake needs no record of its own: the task's status says there is work."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._workers: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()
        self._timers_changed = asyncio.Event()

    def wake(self, tx: Tx, conversation: str) -> None:
        tx.signal("wake", conversation)

    def set_timer(self, tx: Tx, conversation: str, at: float | None) -> None:
        if at == tx.value("SELECT at FROM timers WHERE conversation = ?", conversation):
            return
        tx.run("DELETE FROM timers WHERE conversation = ?", conversation)
        if at is not None:
            tx.insert("timers", conversation=conversation, at=at)
            tx.signal("timers")

    async def run(self, advance: Advance) -> None:
        async with asyncio.TaskGroup() as group:

            def wake(conversation: str) -> None:
                self._woken.add(conversation)
                if conversation not in self._workers:
                    with suppress(RuntimeError):  # shutting down: the next start finds the work
                        self._workers[conversation] = group.create_task(self._work(conversation, advance))

            self._store.listen("wake", wake)
            self._store.listen("timers", lambda _: self._timers_changed.set())
            for (conversation,) in await self._store.read(
                "SELECT DISTINCT conversation FROM tasks WHERE status IN ('queued', 'working', 'background')"
            ):
                wake(conversation)
            while True:
                self._timers_changed.clear()
                sleep = 1.0
                with suppress(StoreError):
                    sleep = await self._ring(wake)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._timers_changed.wait(), sleep)

    async def _ring(self, wake: Callable[[str], None]) -> float:
        now = time.time()
        due = await self._store.read("SELECT conversation FROM timers WHERE at <= ?", now)
        for (conversation,) in due:
            wake(conversation)
        [(following,)] = await self._store.read("SELECT MIN(at) FROM timers WHERE at > ?", now)
        return min(LONGEST_SLEEP, following - time.time()) if following else LONGEST_SLEEP

    async def _work(self, conversation: str, advance: Advance) -> None:
        delay = 0.1
        try:
            while conversation in self._woken:
                self._woken.discard(conversation)
                try:
                    await advance(conversation)
                except Exception:
                    log.exception("could not advance %s; trying again in %.1f s", conversation, delay)
                    self._woken.add(conversation)
                    await asyncio.sleep(delay)
                    delay = min(delay * 2, 30)
        finally:
            del self._workers[conversation]
