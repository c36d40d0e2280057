"""How far one post in the outbox has got on its way."""

import time
from dataclasses import dataclass
from typing import Self

from ..contracts.channel import Place, Post
from ..store import Tx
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
    def first(cls, tx: Tx, place: str) -> Self | None:
        row = tx.one("SELECT * FROM outbox WHERE place = ? AND refusal IS NULL ORDER BY id LIMIT 1", place)
        if not row:
            return None
        shown = tx.value("SELECT message FROM shown WHERE slot = ? AND place = ?", row["slot"], place)
        same = ("id", "place", "slot", "mode", "key", "taken", "sent", "sending_since", "doubts")
        return cls(parts=outbox.decode(row["parts"]), shown=shown, **{name: row[name] for name in same})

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
            tx.run(
                "INSERT INTO answers VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                Place.parse(self.place).room,
                *self.answer,
            )
        if not self.parts and not (self.shown and self.mode != "update"):
            tx.run("DELETE FROM outbox WHERE id = ?", self.id)
        else:
            tx.run(
                "UPDATE outbox SET taken = 1, parts = ?, sent = ?, sending_since = ?, doubts = ?"
                " WHERE id = ?",
                *(outbox.encode(self.parts), self.sent, self.sending_since, self.doubts, self.id),
            )
        if self.slot and self.shown:
            tx.run(
                "INSERT INTO shown VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                *(self.slot, self.place, self.shown, time.time()),
            )
        elif self.slot:
            tx.run("DELETE FROM shown WHERE slot = ? AND place = ?", self.slot, self.place)
