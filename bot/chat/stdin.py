"""Piped input, read without holding up the event loop or the exit."""

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future

from ...adapters.terminal import MESSAGE_CHARACTERS


class Stdin:
    """Each read stops just past the limit, which is enough for the text to be refused."""

    def __init__(self) -> None:
        # Not `sys.stdin` itself: Python aborts at exit if a thread is still waiting inside that.
        self._file = open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False)  # noqa: SIM115
        self._line: asyncio.Future[str] | None = None

    async def read(self) -> str:
        return await _in_daemon_thread(self._file.read)

    async def read_line(self) -> str | None:
        """None at the end. A read cannot be cancelled, so the next caller takes it over."""
        self._line = self._line or _in_daemon_thread(self._file.readline)
        line = await asyncio.shield(self._line)
        self._line = None
        return line.removesuffix("\n") if line else None


def _in_daemon_thread(read: Callable[[int], str]) -> asyncio.Future[str]:
    text: Future[str] = Future()
    text.set_running_or_notify_cancel()

    def work() -> None:
        try:
            text.set_result(read(MESSAGE_CHARACTERS + 1))
        except OSError as error:
            text.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(text)
