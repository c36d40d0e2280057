"""Wakes the requests that wait for a change."""

import asyncio
from contextlib import suppress
from weakref import WeakValueDictionary

from ...runner.service import Service


class Changes:
    def __init__(self, runner: Service) -> None:
        self.count = 0
        self._awaited: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        runner.web.on_change(self._happened)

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
        await asyncio.wait_for(change.wait(), seconds)
