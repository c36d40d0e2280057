"""Reads a rich message, which Telegram's apps make of pasted text with headings, lists or tables."""

from collections.abc import Iterator
from textwrap import indent
from typing import Any

from telegram import User

from ..markdown import table

# Other styles change only the look.
_AROUND = {"code": "`{}`", "strikethrough": "~~{}~~", "superscript": "^({})", "subscript": "_({})"}
_WIDEST_SPAN = 20  # columns, as many as a table can have


def words(message: dict[str, Any], me: User) -> tuple[str, bool]:
    """The text as Markdown, without mentions of this bot, and whether there was one."""
    reader = _Reader(me)
    text = reader.blocks(message.get("blocks")).strip()
    return text, reader.mentioned


def nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from nodes(branch)


class _Reader:
    def __init__(self, me: User) -> None:
        self._me = me
        self.mentioned = False

    def blocks(self, blocks: Any, separator: str = "\n\n") -> str:
        return separator.join(filter(None, map(self._block, blocks or ())))

    def _block(self, block: dict[str, Any]) -> str:
        match block:
            case {"type": "heading"}:
                body = f"{'#' * block.get('size', 1)} {self._text(block)}"
            case {"type": "pre"}:
                body = f"```{block.get('language', '')}\n{self._text(block)}\n```"
            case {"type": "list", "items": items}:
                body = "\n".join(map(self._item, items))
            case {"type": "table", "cells": rows}:
                body = table(self._grid(rows))
            case {"type": "blockquote" | "pullquote"}:
                body = indent(self.blocks(block.get("blocks")) or self._text(block), "> ")
            case {"location": {"latitude": latitude, "longitude": longitude}}:
                body = f"[Location] {latitude}, {longitude}"
            case _:
                body = self.blocks(block.get("blocks")) or self._text(block)
        summary, caption, credit = (self._text(block.get(key)) for key in ("summary", "caption", "credit"))
        return "\n".join(filter(None, [summary, body, caption, credit]))

    def _item(self, item: dict[str, Any]) -> str:
        box = "" if not item.get("has_checkbox") else "[x] " if item.get("is_checked") else "[ ] "
        body = self.blocks(item.get("blocks"), "\n").replace("\n", "\n  ")
        return f"{item.get('label') or '-'} {box}{body}"

    def _grid(self, rows: list[list[dict[str, Any]]]) -> Iterator[list[str]]:
        """A merged cell leaves empty ones in the places that it covers."""
        covered_until: dict[int, int] = {}  # column -> the first row that is free again
        for number, row in enumerate(rows):
            cells: list[str] = []
            for cell in row:
                while covered_until.get(len(cells), 0) > number:
                    cells.append("")
                text = self._text(cell).replace("|", "\\|")
                for position in range(min(cell.get("colspan", 1), _WIDEST_SPAN) or 1):
                    covered_until[len(cells)] = number + cell.get("rowspan", 1)
                    cells.append("" if position else text)
            yield cells

    def _text(self, node: Any) -> str:
        match node:
            case str():
                return node
            case list():
                return "".join(map(self._text, node))
            case {"type": "mention" | "text_mention"} if self._is_me(node):
                self.mentioned = True
                return ""
            case {"url": url, "text": label}:
                return url if (label := self._text(label)) == url else f"{label} ({url})"
            case {"expression": str(text)} | {"alternative_text": str(text)}:
                return text
            case {"text": text, "credit": credit} if "type" not in node:  # a caption
                return f"{self._text(text)}\n{self._text(credit)}"
            case {"text": text}:
                return _AROUND.get(node.get("type"), "{}").format(self._text(text))
        return ""

    def _is_me(self, mention: dict[str, Any]) -> bool:
        if "user" in mention:
            return bool(mention["user"]["id"] == self._me.id)
        return str(mention["username"]).removeprefix("@").lower() == (self._me.username or "").lower()
