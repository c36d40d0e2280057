"""Makes text from models and tools safe to print."""

import re

# Controls other than tab and newline, marks that reorder text, and halves of characters.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text that cannot steer a terminal: controls are spelt out."""
    return UNSAFE.sub(lambda match: _spelt(match[0]), text.replace("\r\n", "\n"))


def exact(text: str) -> str:
    """For what a person approves: every invisible character is spelt out."""
    return "".join(each if each.isprintable() or each == "\n" else _spelt(each) for each in text)


def _spelt(character: str) -> str:
    return character.encode("unicode_escape").decode()
