"""Work by key: it runs at least once after each wake, and never twice at a time for one key."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager


class Lanes:
    def __init__(self, work: Callable[[str], Awaitable[None]]) -> None:
        self._work = work
        self._group: asyncio.TaskGroup | None = None
        self._woken: set[str] = set()
        self.busy: set[str] = set()

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """Wakes count only in here. What is left at a shutdown is stored, and the next start finds it."""
        async with asyncio.TaskGroup() as self._group:
            try:
                yield
            finally:
                self._group = None

    def wake(self, key: str) -> None:
        self._woken.add(key)
        if self._group and key not in self.busy:
            self.busy.add(key)
            self._group.create_task(self._run(key))

    async def _run(self, key: str) -> None:
        try:
            while key in self._woken:
                self._woken.discard(key)
                await self._work(key)
        finally:
            self.busy.discard(key)
