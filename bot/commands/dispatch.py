"""Runs a command for whoever may use it, and shapes its answer."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from ...runner.channel import Command, Person, Place, Post
from ...runner.decisions import Declined
from ...runner.journal import audit
from ...runner.runner import Runner
from ...runner.runtime import Runtime
from ...runner.text import clip, visible
from ..settings import Settings
from .table import CHANGES, SWITCHES, TABLE, Entry

MOST_ROWS_IN_CHAT = 25


@dataclass(frozen=True)
class Use:
    """One use of a command."""

    runner: Runner
    settings: Settings
    entry: Entry
    sender: Person
    place: Place
    private: bool
    text: str  # what follows the command's name

    @property
    def rt(self) -> Runtime:
        return self.runner.rt

    @property
    def words(self) -> list[str]:
        return self.text.lower().split()

    @property
    def by_owner(self) -> bool:
        return self.rt.people.is_owner(self.sender)

    def id_and_rest(self) -> tuple[str, str]:
        if not self.text:
            raise self.misuse()
        id, *rest = self.text.split(maxsplit=1)
        return id.strip("`").lower(), "".join(rest)

    def misuse(self) -> Declined:
        return Declined(f"Use it like this: {self.entry.name} {self.entry.usage}")

    def when(self, at: float) -> str:
        return datetime.fromtimestamp(at, ZoneInfo(self.rt.config.timezone)).strftime("%Y-%m-%d %H:%M")


def listing(rows: Sequence[dict[str, Any]], empty: str, *notes: str) -> Post:
    """Rows for programs, each with its `id`, and the same as a table for people."""
    if not rows:
        return Post(empty, plain=True, notes=notes, data=())
    cells = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows[:MOST_ROWS_IN_CHAT])]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]
    lines += [f"… and {len(rows) - MOST_ROWS_IN_CHAT} more"] if len(rows) > MOST_ROWS_IN_CHAT else []
    return Post(verbatim="\n".join(lines), notes=notes, data=tuple(rows))


def _cell(value: object) -> str:
    return clip(visible(" ".join(str("" if value is None else value).split())), 60)


def may_use(rt: Runtime, person: Person, entry: Entry) -> bool:
    checks = {"everyone": lambda _: True, "approvers": rt.people.may_approve, "owners": rt.people.is_owner}
    return bool(checks[entry.who](person))


@dataclass(frozen=True)
class Commands:
    runner: Runner
    settings: Settings

    @property
    def listing(self) -> Sequence[tuple[str, str]]:
        return [(entry.name, entry.help) for entry in TABLE.values()]

    async def __call__(self, command: Command) -> tuple[Post, bool]:
        name, *rest = command.text.split(maxsplit=1) or ["help"]
        entry = TABLE.get(name.lower().lstrip("/"))
        try:
            if not entry:
                raise Declined(f"There is no command called {clip(name, 40)}. Try help.")
            if not may_use(self.runner.rt, command.sender, entry):
                raise Declined(f"Only {entry.who} can use {entry.name}.")
            text = "".join(rest).strip()
            use = Use(self.runner, self.settings, entry, command.sender, command.place, command.private, text)
            answer = await getattr(importlib.import_module(f".{entry.module}", __package__), entry.name)(use)
        except Declined as reason:
            return Post(str(reason), plain=True, outcome="failed"), bool(entry and entry.name == "edit")
        if use.by_owner and (entry.name in SWITCHES or (entry.name in CHANGES and use.text)):
            await use.rt.store.transact(
                lambda tx: audit.record(tx, use.sender.id, entry.name, clip(use.text, 200))
            )
        return (Post(answer, plain=True) if isinstance(answer, str) else answer), entry.confidential
