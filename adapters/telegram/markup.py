"""Writes Markdown in Telegram's own styles."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.tree import SyntaxTreeNode

from ..markdown import cjk_emphasis
from .text import Text

_NESTING = 20  # the parser drops whatever lies deeper
_STYLES = {"strong": "bold", "heading": "bold", "table_head": "bold", "em": "italic", "s": "strikethrough"}
# Telegram refuses a whole message for one link to a host without a dot, and a tg:// link can ping.
_LINKABLE = re.compile(r"https?://[\w-]+(\.[\w-]+)+(:[1-9][0-9]{0,3})?([/?#]|\Z)")
_ADDRESS = re.compile(r"""(https?://[^\s<>]*[^\s<>.,;:!?)'"])""")


def _table_as_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Telegram has no tables, and a phone is too narrow for columns, so each row becomes a line.

    The parser's own rule also drops a row's extra cells, and takes quadratic time to fill in missing ones.
    """
    found = table(state, start, end, silent=True)
    if silent or not found:
        return found

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    def add_row(kind: str, number: int) -> None:
        cells = re.split(r"(?<!\\)\|", line(number).strip().removeprefix("|").removesuffix("|"))
        state.push(f"{kind}_open", "tr", 1)
        state.push("inline", "", 0).content = " | ".join(cell.strip() for cell in cells).replace("\\|", "|")
        state.push(f"{kind}_close", "tr", -1)

    state.push("table_open", "table", 1)
    add_row("table_head", start)
    state.line = start + 2
    while state.line < end and state.sCount[state.line] >= state.blkIndent and "|" in line(state.line):
        add_row("list_item", state.line)
        state.line += 1
    state.push("table_close", "table", -1)
    return True


# HTML and link definitions would vanish from the text, so they are not recognised.
_PARSER = MarkdownIt("js-default", {"maxNesting": _NESTING}).disable("reference").use(cjk_emphasis)
_PARSER.block.ruler.at("table", _table_as_lines, {"alt": ["paragraph"]})


def write_markdown(text: Text, source: str) -> None:
    tokens = _PARSER.parse(source)
    if any(token.level >= _NESTING - 1 for block in tokens for token in (block, *(block.children or ()))):
        text.write(source)
    else:
        _Writer(text).blocks(SyntaxTreeNode(tokens), "\n\n")


class _Writer:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._in_link = False  # where Telegram would drop the link for any code or other link

    def blocks(self, parent: SyntaxTreeNode, separator: str, indent: str = "") -> None:
        for position, node in enumerate(parent.children):
            if position:
                self._text.write(separator + indent)
            self._block(node, indent)

    def _block(self, node: SyntaxTreeNode, indent: str) -> None:
        match node.type:
            case "fence" | "code_block":
                language, *rest = node.info.split(maxsplit=1) or [""]
                code = "\n".join([*rest, node.content.removesuffix("\n")])
                self._text.code(code.expandtabs(4), language=language or None)  # Telegram makes a tab a space
            case "bullet_list" | "ordered_list" | "table":
                self.blocks(node, "\n", indent)
            case "list_item":
                self._text.write(f"{node.info}. " if node.info else "• ")
                self.blocks(node, "\n", indent + "    ")
            case "blockquote" if node.level == 0:  # Telegram's quotes do not nest
                with self._text.styled("blockquote"):
                    self.blocks(node, "\n\n")
            case "blockquote":
                self._text.write("> ")
                self.blocks(node, "\n", indent)
            case "hr":
                self._text.write("———")
            case _:
                self._inline(node, indent)

    def _inline(self, node: SyntaxTreeNode, indent: str) -> None:
        match node.type:
            case "text" | "text_special" | "code_inline" if self._in_link:
                self._text.write(node.content)
            case "text" | "text_special":
                self._prose(node.content)
            case "code_inline":
                self._text.code(node.content, "code")
            case "softbreak" | "hardbreak":
                self._text.write("\n" + indent)
            case "link" | "image":
                self._link(node, indent)
            case kind if kind in _STYLES:
                with self._text.styled(_STYLES[kind]):
                    self._children(node, indent)
            case _:
                self._children(node, indent)

    def _prose(self, words: str) -> None:
        """Telegram links an address by itself, but not past the joiner that is written after an @."""
        for piece in _ADDRESS.split(words):
            if "@" in piece and _ADDRESS.fullmatch(piece) and _LINKABLE.match(piece):
                with self._text.styled("text_link", url=piece):
                    self._text.write(piece)
            else:
                self._text.write(piece)

    def _link(self, node: SyntaxTreeNode, indent: str) -> None:
        url = str(node.attrs.get("href") or node.attrs.get("src") or "")
        if node.children and _LINKABLE.match(url) and not self._in_link:
            self._in_link = True
            with self._text.styled("text_link", url=url):
                self._children(node, indent)
            self._in_link = False
        else:
            self._children(node, indent)
            if node.markup != "autolink":
                self._text.write(f" ({url})")
        if title := node.attrs.get("title"):
            self._text.write(f" ({title})")

    def _children(self, node: SyntaxTreeNode, indent: str) -> None:
        for child in node.children:
            self._inline(child, indent)
