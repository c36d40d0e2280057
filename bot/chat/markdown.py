"""rich's Markdown, without the ways in which it drops text."""

from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, MarkdownElement, TableElement
from rich.table import Table
from rich.text import Text

from ...adapters.markdown import cjk_emphasis
from .text import printable

# HTML stays text: rich would drop the end of `List<String>`.
PARSER = MarkdownIt("js-default").use(cjk_emphasis)
CELLS_PER_LEVEL = 5  # the width that one level of nesting, or one column of a table, takes at least


class FoldingTable(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            assert isinstance(table, Table)
            for column in table.columns:
                column.overflow = "fold"
            yield table


class WholeMarkdown(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {"table_open": FoldingTable}

    def __init__(self, text: str) -> None:
        super().__init__("", code_theme="ansi_dark", justify="default", hyperlinks=False)
        self.markup = printable(text)
        self.parsed = PARSER.parse(self.markup)
        for block in self.parsed:
            for token in block.children or ():
                token.content = printable(token.content)  # `&#13;` has only now become a control
                if token.type == "softbreak":
                    token.type = "hardbreak"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self._fits(options.max_width):
            yield from super().__rich_console__(console, options)
        else:
            yield Text(self.markup)

    def _fits(self, width: int) -> bool:
        columns = 0
        for token in self.parsed:
            columns = 0 if token.type == "table_close" else columns + (token.type == "th_open")
            if (token.level + columns) * CELLS_PER_LEVEL > width:
                return False
        return True
