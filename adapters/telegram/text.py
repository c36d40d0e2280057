"""Text with entities, which is how Telegram takes formatting: there is no markup for content to escape."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from telegram import MessageEntity

_NESTING = 20  # the parser drops whatever lies deeper
# HTML and link definitions would vanish from the text, so they are not recognised.
_PARSER = MarkdownIt("js-default", {"maxNesting": _NESTING}).disable("reference")
_STYLES = {"strong": "bold", "heading": "bold", "em": "italic", "s": "strikethrough"}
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

    def markdown(self, source: str) -> None:
        tokens = _PARSER.parse(source)
        if any(token.level >= _NESTING - 1 for block in tokens for token in (block, *(block.children or ()))):
            self.write(source)
        else:
            _Markdown(self, source).blocks(SyntaxTreeNode(tokens), "\n\n")

    def _append(self, text: str) -> None:
        units = text.encode("utf-16-le", "replace")  # a lone surrogate cannot be sent
        self._pieces.append(units.decode("utf-16-le"))
        self.length += len(units) // 2


class _Markdown:
    def __init__(self, text: Text, source: str) -> None:
        self._text = text
        self._lines = re.split(r"\r\n?|\n", source)

    def blocks(self, parent: SyntaxTreeNode, separator: str, indent: str = "") -> None:
        for position, node in enumerate(parent.children):
            if position:
                self._text.write(separator + indent)
            self._block(node, indent)

    def _block(self, node: SyntaxTreeNode, indent: str) -> None:
        match node.type:
            case "fence" | "code_block":
                language, *rest = node.info.split(maxsplit=1) or [""]
                self._text.code(
                    "\n".join([*rest, node.content.removesuffix("\n")]), language=language or None
                )
            case "table" if node.map:
                self._text.code("\n".join(self._lines[slice(*node.map)]))
            case "bullet_list" | "ordered_list":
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
                self._inline(node)

    def _inline(self, node: SyntaxTreeNode) -> None:
        match node.type:
            case "text" | "text_special":
                self._text.write(node.content)
            case "softbreak" | "hardbreak":
                self._text.write("\n")
            case "code_inline":
                self._text.code(node.content, "code")
            case "link" | "image":
                self._link(node, str(node.attrs.get("href") or node.attrs.get("src") or ""))
            case kind if kind in _STYLES:
                with self._text.styled(_STYLES[kind]):
                    self._children(node)
            case _:
                self._children(node)

    def _link(self, node: SyntaxTreeNode, url: str) -> None:
        if node.children and url.startswith(("http://", "https://")):
            with self._text.styled("text_link", url=url):
                self._children(node)
        else:  # a tg:// link can ping, and Telegram refuses a relative one
            self._children(node)
            self._text.write(f" ({url})")
        if title := node.attrs.get("title"):
            self._text.write(f" ({title})")

    def _children(self, node: SyntaxTreeNode) -> None:
        for child in node.children:
            self._inline(child)
