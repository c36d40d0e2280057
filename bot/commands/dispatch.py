"""Runs a command for whoever may use it, and shapes its answer."""

import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from difflib import get_close_matches
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter, ValidationError

from ...runner.approvals.people import is_group
from ...runner.contracts.channel import Command, Person, Place, Post
from ...runner.contracts.config import OWNERS, Named
from ...runner.contracts.errors import CannotDo
from ...runner.contracts.text import clip
from ...runner.journal import audit
from ...runner.runtime import Runtime
from ...runner.service import Service
from ...runner.store import Tx
from ..settings import Settings
from .pages import Fields as Fields
from .pages import Listing, Page
from .pages import listing as listing
from .table import TABLE, Entry

UNDER_ONE_COMMAND = ("slack", "discord")


@dataclass(frozen=True)
class Invocation:
    """One use of a command."""

    runner: Service
    settings: Settings
    entry: Entry
    sender: Person
    place: Place
    private: bool
    text: str  # what follows the command's name, less any page
    page: Page = field(default_factory=Page)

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

    def spelt(self, command: str) -> str:
        return spelt(self.place, command)

    def audit(self, tx: Tx) -> None:
        """Put it in the audit log, with the change that it makes."""
        audit.record(tx, self.sender.id, self.entry.name, clip(self.text, 200))

    def misuse(self) -> CannotDo:
        return CannotDo(f"Use it like this: {self.spelt(self.entry.synopsis)}")

    def when(self, at: float) -> str:
        """In ISO 8601, for a row. `clock` shortens it for people."""
        return datetime.fromtimestamp(at, ZoneInfo(self.rt.config.timezone)).isoformat(timespec="seconds")


def spelt(place: Place, command: str) -> str:
    """As it is typed there."""
    return f"/sayso {command}" if place.platform in UNDER_ONE_COMMAND else f"/{command}"


def account(text: str) -> str:
    try:
        person: str = TypeAdapter(Named).validate_python(text)
    except ValidationError:
        person = OWNERS
    if person == OWNERS or is_group(person):
        raise CannotDo("Name one person by their id, such as telegram:1001 or slack:U012AB.")
    return person


def clock(when: str) -> str:
    return datetime.fromisoformat(when).strftime("%Y-%m-%d %H:%M")


def may_use(rt: Runtime, person: Person, entry: Entry) -> bool:
    """Strangers get no further than the runner's receiver."""
    return entry.who == "everyone" or (rt.people.is_owner if entry.who == "owners" else rt.people.admits)(
        person
    )


def _without_page(entry: Entry, text: str) -> tuple[str, Page]:
    asked = re.search(r"(?:^|\s)(?:--)?page[ =]([0-9]+)$", text, re.IGNORECASE)
    if not asked or not entry.paged or (asked.start() and entry.paged == "alone"):
        return text, Page()
    return text[: asked.start()].strip(), Page.parse(asked[1])


@dataclass(frozen=True)
class Commands:
    runner: Service
    settings: Settings

    @property
    def menu(self) -> Sequence[tuple[str, str]]:
        return [(entry.name, entry.help) for entry in TABLE.values()]

    async def __call__(self, command: Command) -> tuple[Post, bool]:
        name, *rest = command.text.split(maxsplit=1) or ["help"]
        entry = TABLE.get(name := clip(name, 40).lower().lstrip("/"))
        try:
            if not entry:
                nearest = [*get_close_matches(name, TABLE, 1, 0.75), "help"][0]
                raise CannotDo(f"There is no command called {name}. Try {spelt(command.place, nearest)}")
            if not may_use(self.runner.rt, command.sender, entry):
                raise CannotDo(
                    f"Only {'owners' if entry.who == 'owners' else 'admitted people'} can use {entry.name}."
                )
            text, page = _without_page(entry, "".join(rest).strip())
            use = Invocation(
                self.runner, self.settings, entry, command.sender, command.place, command.private, text, page
            )
            answer = await getattr(importlib.import_module(f".{entry.module}", __package__), entry.name)(use)
        except CannotDo as reason:
            # A refused edit may quote the card's arguments.
            return Post(str(reason), plain=True, outcome="failed"), name == "edit"
        if isinstance(answer, Listing):
            again = "" if answer.page or entry.paged == "alone" else text
            answer = answer.cut(page, use.spelt(f"{name} {again}".strip()))
        return (Post(answer, plain=True) if isinstance(answer, str) else answer), not entry.aloud
