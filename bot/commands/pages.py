"""The one way in which a long list is cut: into pages, each of which states the total."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from ...runner.contracts.channel import Post
from ...runner.contracts.errors import CannotDo
from ...runner.contracts.text import clip, visible

SIZE = 50  # rows
LONGEST_PART = 500  # characters

Fields = dict[str, Any]


@dataclass(frozen=True)
class Page:
    number: int | None = None  # None if none was asked for: people then get the first, and programs all rows
    size: int = SIZE

    @classmethod
    def parse(cls, number: str) -> "Page":
        if not (number.isdecimal() and len(number) < 9 and int(number)):
            raise CannotDo("A page is a number from 1 on.")
        return cls(int(number))

    @property
    def start(self) -> int:
        return ((self.number or 1) - 1) * self.size

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.size)

    def among(self, total: int) -> dict[str, Any]:
        """What a program is told."""
        return {"total": total, "page": self.number, "pages": max(1, math.ceil(total / self.size))}


@dataclass(frozen=True)
class Listing(Post):
    """An answer that has yet to be cut. Its text is for when it has no rows."""

    lines: tuple[str, ...] = ()  # one for each row of `data`
    aligned: bool = False  # they are shown verbatim
    page: Page | None = None  # in place of the one that was asked for
    total: int | None = None  # given only if its rows are already just those to show

    def cut(self, page: Page, command: str) -> Post:
        """`command` is what to type for this list."""
        page, rows, lines = self.page or page, self.data or (), self.lines
        total = len(rows) if self.total is None else self.total
        if self.total is None:
            lines, rows = lines[page.span], rows[page.span] if page.number else rows
        lines, paging = lines[: page.size], page.among(total)
        number, text, note = page.number or 1, "\n".join(lines), ""
        if not lines and total:
            text, note = f"There is no page {number}.", f"The last is {command} page {paging['pages']}"
        elif len(lines) < total:
            note = f"Showing {page.start + 1:,} to {page.start + len(lines):,} of {total:,}."
            following = number + 1 if len(lines) == page.size else 1 if not page.number else None
            note += f" More: {command} page {following}" if following and following <= paging["pages"] else ""
        post = Post(**{field.name: getattr(self, field.name) for field in fields(Post)})
        post = replace(post, data=rows, paging=paging, notes=(*self.notes, note) if note else self.notes)
        return replace(post, verbatim=text) if self.aligned else replace(post, text=text or self.text)


def listing(
    rows: Sequence[Fields], line: Callable[[Fields], Iterable[object]], empty: str, *notes: str
) -> Listing:
    """Rows for programs, each with its `id`. For people, a line for each, which wraps well on a phone."""
    lines = tuple(" · ".join(map(_short, filter(None, line(row)))) for row in rows)
    return Listing(empty, plain=True, notes=notes, data=tuple(rows), lines=lines)


def _short(part: object) -> str:
    return clip(visible(" ".join(str(part).split())), LONGEST_PART)
