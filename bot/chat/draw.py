"""Posts as rich renderables. Every string passes `printable` or `exact`, and none is read as markup."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from ...runner.channel import Button, Post
from .text import exact, printable

PIPE_WIDTH = 200
DRAFT_CHARACTERS = 6_000
BUTTON_STYLES = {"plain": "bold", "primary": "bold green", "danger": "bold red"}


def console(stderr: bool = False) -> Console:
    """A pipe gets wide lines, so that a row of a table stays together for grep."""
    on_screen = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, width=None if on_screen else PIPE_WIDTH)


def note(text: str, style: str = "dim") -> Text:
    return Text(printable(text), style)


def markdown(text: str) -> RenderableType:
    from .markdown import WholeMarkdown  # with its highlighter, it loads for longer than most commands run

    return WholeMarkdown(text)


def post(shown: Post) -> RenderableType:
    parts: list[RenderableType] = []
    if shown.text:
        parts.append(note(shown.text, "") if shown.plain else markdown(shown.text))
    if shown.verbatim:
        parts.append(Text(exact(shown.verbatim)))
    if shown.title and shown.verbatim and shown.notes:
        parts.append(Text())
    parts += map(note, shown.notes)
    if not shown.title:
        return Group(*parts)
    # The title goes inside, since one in the border is cut to fit.
    return Panel(
        Group(Text(exact(shown.title), "bold"), *parts),
        border_style="yellow" if shown.buttons else "dim",
        expand=False,
    )


def draft(progress: Post) -> RenderableType:
    """The end of a progress post: laying all of it out for each edit would take quadratic time."""
    tail = progress.text[-DRAFT_CHARACTERS:]
    in_code = progress.text[:-DRAFT_CHARACTERS].count("```") % 2
    return post(replace(progress, text="```\n" + tail if in_code else tail))


def card_update(before: Post, after: Post) -> RenderableType:
    """What has changed on a card that is already on the screen."""
    if (before.text, before.verbatim) != (after.text, after.verbatim):
        return post(after)
    news = [line for line in after.notes if line not in before.notes]
    return note(" · ".join(filter(None, [after.title, *news])))


def choices(buttons: Sequence[Button]) -> Text:
    return Text("  ").join(
        Text.assemble((f"{number} ", "dim"), note(button.label, BUTTON_STYLES[button.style]))
        for number, button in enumerate(buttons, 1)
    )


def answer(shown: Post, width: int) -> RenderableType:
    """A command's answer: its rows as a table where it has any."""
    if not shown.data:
        return post(shown)
    heading = [note(shown.title, "bold")] if shown.title else []
    return Group(*heading, _rows(shown.data, width), *map(note, shown.notes))


def _rows(rows: Sequence[dict[str, Any]], width: int) -> RenderableType:
    names = list(dict.fromkeys(name for row in rows for name in row))
    headings = [note(name.replace("_", " "), "bold") for name in names]
    cells = [[_cell(row.get(name)) for name in names] for row in rows]
    widths = [max(cell.cell_len for cell in column) for column in zip(headings, *cells, strict=True)]
    # Short columns stay whole, so that an id can be copied. Long ones wrap.
    least = [min(each, 24) for each in widths]
    if sum(least) + 3 * (len(names) - 1) > width:
        return _records(headings, cells)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style="dim")
    for heading, needed, allowed in zip(headings, widths, least, strict=True):
        table.add_column(heading, overflow="fold", no_wrap=needed == allowed)
    for row in cells:
        table.add_row(*row)
    return table


def _records(headings: list[Text], cells: list[list[Text]]) -> Table:
    """Rows too wide for the screen, a line for each field."""
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for row in cells:
        if table.rows:
            table.add_row()
        for heading, cell in zip(headings, row, strict=True):
            table.add_row(heading, cell)
    return table


def _cell(value: object) -> Text:
    if value is None:
        return Text()
    return Text(exact(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)))
