"""How far one post in the outbox has got on its way."""

import time
from dataclasses import dataclass, replace
from typing import Self

from ..contracts.channel import Place, Post
from ..store import Store, Tx
from ..store.queries import outbox as queries
from . import outbox


@dataclass
class Outgoing:
    """A row of the outbox. `parts` holds what is still to go."""

    id: int
    place: str
    slot: str
    mode: str
    key: str
    taken: int  # its post has been split into parts
    sent: int
    sending_since: float | None
    doubts: int
    parts: list[Post]
    shown: str | None  # the slot's message
    answer: tuple[str, str] | None = None  # a message just delivered, and the task that it ends

    @classmethod
    async def first(cls, store: Store, place: str) -> Self | None:
        rows = await store.read(queries.NEXT, place)
        return replace(cls(*rows[0]), parts=outbox.decode(rows[0]["parts"])) if rows else None

    @property
    def part_key(self) -> str:
        return f"{self.key}{self.sent}"

    def arrived(self, message: str) -> None:
        last = self.parts[-1]
        self.answer = (message, last.task) if last.task and last.outcome else None
        self.parts, self.sent = self.parts[1:], self.sent + 1
        self.sending_since, self.doubts = None, 0
        self.shown = message if self.mode == "update" else None

    def save(self, tx: Tx) -> None:
        if self.answer:
            tx.run(queries.NOTE_ANSWER, Place.parse(self.place).room, *self.answer)
        if not self.parts and not (self.shown and self.mode != "update"):
            tx.run(queries.DELETE, self.id)
        else:
            tx.run(
                queries.SAVE, outbox.encode(self.parts), self.sent, self.sending_since, self.doubts, self.id
            )
        if self.slot and self.shown:
            tx.run(queries.SHOW, self.slot, self.place, self.shown, time.time())
        elif self.slot:
            tx.run(queries.FREE_SLOT, self.slot, self.place)
