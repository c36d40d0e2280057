"""Word of every change, for the requests that wait for one."""

import asyncio
from contextlib import suppress
from weakref import WeakValueDictionary

from ...runner.store import Store
from . import board


class Changes:
    def __init__(self, store: Store) -> None:
        self.count = 0
        self._awaited: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        for topic in ("event", board.CHANGED):
            store.listen(topic, self._happened)

    def next(self, task: str = "") -> asyncio.Event:
        """Set at the next change to a task, or to anything. Take it before reading, so as to miss none."""
        return self._awaited.setdefault(task, asyncio.Event())

    def _happened(self, task: str) -> None:
        self.count += 1
        for key in (task, ""):
            if event := self._awaited.pop(key, None):
                event.set()


async def within(seconds: float, change: asyncio.Event) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await change.wait()
