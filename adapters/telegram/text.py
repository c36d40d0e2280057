"""Text with entities, which is how Telegram takes formatting: there is no markup for content to escape."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from telegram import MessageEntity

_MENTION = re.compile(r"(?<![A-Za-z0-9_])@")


class Text:
    def __init__(self) -> None:
        self.length = 0  # in UTF-16 units, as Telegram counts
        self.entities: list[MessageEntity] = []
        self._pieces: list[str] = []

    def __str__(self) -> str:
        return "".join(self._pieces)

    def write(self, text: str) -> None:
        """Telegram pings any @name outside code. An invisible word joiner stops that."""
        self._append(_MENTION.sub("@\u2060", text))

    def code(self, text: str, kind: str = "pre", language: str | None = None) -> None:
        with self.styled(kind, language=language):
            self._append(text)

    def gap(self) -> None:
        if self.length:
            self._append("\n\n")

    @contextmanager
    def styled(self, kind: str, **details: Any) -> Iterator[None]:
        start, position = self.length, len(self.entities)
        yield
        if self.length > start:
            self.entities.insert(position, MessageEntity(kind, start, self.length - start, **details))

    def _append(self, text: str) -> None:
        units = text.encode("utf-16-le", "replace")  # a lone surrogate cannot be sent
        self._pieces.append(units.decode("utf-16-le"))
        self.length += len(units) // 2
