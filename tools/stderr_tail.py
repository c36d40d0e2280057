"""The last words of a child process, which usually say why it failed."""

import asyncio
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

from ..runner.contracts.redact import Redactor

KEPT_BYTES = 16_384
SHOWN_CHARACTERS = 500


class StderrTail:
    """Give `file` to a child as its stderr. It is drained, so the child never blocks on it."""

    def __enter__(self) -> Self:
        self._kept = b""
        self._source, sink = os.pipe()
        os.set_blocking(self._source, False)
        self.file = open(sink, "w")
        asyncio.get_running_loop().add_reader(self._source, self._drain)
        return self

    def __exit__(self, *error: object) -> None:
        asyncio.get_running_loop().remove_reader(self._source)
        self.file.close()
        os.close(self._source)

    def explain(self, fault: str, secrets: Iterable[str]) -> str:
        """The fault, then the end of what the child wrote, on one line and without the secrets."""
        self._drain()
        redact = Redactor(secrets)
        fault, words = redact(fault), redact(self._kept.decode(errors="replace"))
        words = " ".join(words.split())[-SHOWN_CHARACTERS:]
        return f"{fault}. It wrote: {words}" if words else fault

    def _drain(self) -> None:
        with suppress(BlockingIOError):
            self._kept = (self._kept + os.read(self._source, 65_536))[-KEPT_BYTES:]
