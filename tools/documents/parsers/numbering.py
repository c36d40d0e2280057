"""The numbers of a Word document's lists and clauses, which it works out and does not store."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from .wordxml import value

ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
LARGEST_SPELT = 4_000


class Numbering:
    def __init__(self, root: Element) -> None:
        self._lists = {each.get("numId"): each for each in root.findall("num")}
        self._schemes = {each.get("abstractNumId"): each for each in root.findall("abstractNum")}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)  # lists of one scheme count together
        self._begun: set[tuple[str, int]] = set()

    def next(self, id: str, depth: int) -> str:
        """The label of a list's next item."""
        if (listed := self._lists.get(id)) is None:
            return ""
        scheme = value(listed, "abstractNumId")
        found = [*self._schemes.get(scheme, listed).findall("lvl"), *listed.findall("lvlOverride/lvl")]
        levels = defaultdict(lambda: Element("lvl"), {int(each.get("ilvl", 0)): each for each in found})
        counts = {above: count for above, count in self._counts[scheme].items() if above <= depth}
        restart = value(listed, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (id, depth) not in self._begun:
            counts[depth] = int(restart) - 1
        self._begun.add((id, depth))
        for above in levels.keys() & range(depth):
            counts.setdefault(above, int(value(levels[above], "start", "0")))
        counts[depth] = counts.get(depth, int(value(levels[depth], "start", "0")) - 1) + 1
        self._counts[scheme] = counts

        def number(match: re.Match[str]) -> str:
            at = int(match[1]) - 1
            in_digits = levels[depth].find("isLgl") is not None
            return _spelt(counts.get(at, 1), "" if in_digits else value(levels[at], "numFmt"))

        if value(levels[depth], "numFmt") == "bullet":
            return "  " * min(depth, 8) + "•"
        return re.sub(r"%(\d)", number, value(levels[depth], "lvlText"))


def _spelt(number: int, form: str) -> str:
    if form == "none":
        return ""
    if not form.endswith(("Letter", "Roman")) or not 0 < number < LARGEST_SPELT:
        return str(number).zfill(2 if form == "decimalZero" else 1)
    text = ""
    if form.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for letters, worth in ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    return text.upper() if form.startswith("upper") else text
