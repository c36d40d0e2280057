"""Tells whether a text repeats words that are being removed, and cuts the lines that do."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from . import search

ERASED = "[Erased]"

Test = Callable[[str], bool]


def stems(text: str) -> list[str]:
    """Without filler or English endings. In quoted JSON, an escape would stick to the next word."""
    words = search.words(re.sub(r"\\+[nrt]", " ", text))
    return [re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", word) for word in words if word not in search.FILLER]


def _signs(text: str) -> set[str]:
    """Each word of more than a letter, and each pair of neighbours."""
    found = set[str]()
    for words in map(stems, text.splitlines()):
        found.update((word for word in words if len(word) > 1), map(" ".join, pairwise(words)))
    return found


class Telltales:
    """The words and pairs of words that what goes has, and what stays has not."""

    def __init__(self) -> None:
        self.names = set[str]()  # sources of outside text that go: a file's name, or a site's
        self._going = set[str]()
        self._staying: defaultdict[str, set[str]] = defaultdict(set, {"": _signs(ERASED)})

    def add(self, text: str) -> None:
        self._going |= _signs(text)

    def spare(self, text: str, room: str = "") -> None:
        """In one room, or else in all."""
        self._staying[room] |= _signs(text)

    def test(self, room: str) -> Test:
        here, anywhere = self._staying[room], self._staying[""]
        return lambda text: bool((_signs(text) & self._going) - here - anywhere)

    def name_test(self, room: str) -> Test:
        repeats = self.test(room)
        return lambda name: name in self.names or repeats(name)


def cut(value: Any, goes: Test) -> Any:
    """A text with a mark in the place of each run of lines that go. In JSON, each text within it."""
    match value:
        case str():
            lines, before = [], False
            for line in value.splitlines(keepends=True):
                if not (gone := goes(line)):
                    lines.append(line)
                elif not before:
                    lines.append(ERASED + line[len(line.rstrip("\r\n")) :])
                before = gone
            return "".join(lines)
        case dict():
            return {cut(key, goes): cut(each, goes) for key, each in value.items()}
        case list() | tuple():
            return type(value)(cut(each, goes) for each in value)
    return ERASED if type(value) in (int, float) and goes(str(value)) else value


def cut_args(args: Any, goes: Test) -> Any:
    """The names of a call's arguments are the tool's own."""
    if isinstance(args, dict):
        return {name: cut(value, goes) for name, value in args.items()}
    return cut(args, goes)


def texts(value: Any) -> Iterator[str]:
    """All that a JSON value says."""
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts(each)
    elif type(value) in (str, int, float):
        yield str(value)
