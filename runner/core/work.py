"""What this process has under way, so that a stop or a shutdown can end it."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from ..journal.storage import TaskOver
from ..store import NoRoom, T

log = logging.getLogger(__name__)


class Work:
    """By key. A task's work has its id as the key."""

    def __init__(self) -> None:
        self.running: defaultdict[str, set[asyncio.Task[Any]]] = defaultdict(set)
        self.closing = False

    def __bool__(self) -> bool:
        return bool(self.running)

    def __contains__(self, key: object) -> bool:
        return key in self.running

    def of(self, key: str) -> set[asyncio.Task[Any]]:
        return self.running.get(key, set())

    def spawn(self, key: str, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        def finish(done: asyncio.Task[T]) -> None:
            self._forget(key, done)
            error = None if done.cancelled() else done.exception()
            if error and not isinstance(error, TaskOver | NoRoom):
                log.error("work for %s failed", key, exc_info=error)

        running = asyncio.create_task(work)
        self.running[key].add(running)
        running.add_done_callback(finish)
        return running

    @contextmanager
    def counting(self, key: str) -> Iterator[None]:
        """Count the caller itself as work, which a clean shutdown waits for."""
        caller = asyncio.current_task()
        assert caller
        self.running[key].add(caller)
        try:
            yield
        finally:
            self._forget(key, caller)

    def cancel(self, key: str) -> None:
        for running in self.of(key):
            running.cancel()

    def _forget(self, key: str, done: asyncio.Task[Any]) -> None:
        self.running[key].discard(done)
        if not self.running[key]:
            del self.running[key]
