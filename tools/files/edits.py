"""Changes to a text: making one, and showing it on a card."""

import difflib
import re
from itertools import takewhile

from ...runner.contracts.tool import ToolError

MAX_DIFF_LINES = 300


def edited(text: str, old: str, new: str) -> str:
    """A line break in `old` matches any kind, and those in `new` become the file's own."""
    if not old:
        raise ToolError("`old` is empty. Quote the text to replace.")
    plain, old, new = (part.replace("\r\n", "\n") for part in (text, old, new))
    start = plain.find(old)
    if start < 0:
        raise ToolError("`old` is not in the file. Read it, and quote it exactly.")
    if plain.find(old, start + 1) >= 0:
        raise ToolError("`old` occurs more than once. Quote more of the text around it.")

    def in_text(index: int) -> int:
        for crlf in re.finditer("\r\n", text):
            if crlf.start() >= index:
                break
            index += 1
        return index

    ending = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
    return text[: in_text(start)] + new.replace("\n", ending) + text[in_text(start + len(old)) :]


def changed_lines(old: list[str], new: list[str]) -> list[str]:
    # Diffing is quadratic at best, so it gets only the start of the part that differs.
    same = _alike(old, new)
    old, new = old[same:], new[same:]
    tail = _alike(old[::-1], new[::-1])
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    rows = []
    matcher = difflib.SequenceMatcher(None, old[:MAX_DIFF_LINES], new[:MAX_DIFF_LINES])
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            rows.append(f"@@ line {same + start + 1}")
            rows += [f"-{line}" for line in old[start:end]] + [f"+{line}" for line in new[new_start:new_end]]
    if max(len(old), len(new)) > MAX_DIFF_LINES:
        rows.append(f"[Cut short. In all, {len(old):,} lines become {len(new):,}.]")
    return rows


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines both begin with."""
    return sum(takewhile(bool, map(str.__eq__, old, new)))
