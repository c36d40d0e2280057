"""What the parsers share: how they write formatting that has a meaning, and how they refuse."""

from collections.abc import Iterable
from itertools import groupby

RAISED, LOWERED, STRUCK = "^{}^", "~{}~", "~~{}~~"  # as in Pandoc's Markdown
ALIGNMENTS = {"superscript": RAISED, "subscript": LOWERED}

Marks = tuple[str, ...]


class Unreadable(Exception):
    """The reason never quotes the file, whose text has to carry the outside mark."""


def marked(runs: Iterable[tuple[str, Marks]]) -> str:
    """Neighbours with the same marks share them, since editors split a word wherever it was changed."""
    parts = []
    for marks, alike in groupby((run for run in runs if run[0]), key=lambda run: run[1]):
        text = "".join(text for text, _ in alike)
        inner = words = text.strip()
        if words:
            for mark in marks:
                inner = mark.format(inner)
            text = text.replace(words, inner, 1)
        parts.append(text)
    return "".join(parts)
