"""Small ways with text that is shown to people."""

import json
import re
import unicodedata
from fnmatch import fnmatchcase

from .channel import Person

# Letters and symbols that draw as nothing; Unicode's categories find the other invisible characters.
_BLANKS = set("\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0")
# As in "p\u0430ypal", whose second letter is Cyrillic.
_WORD_IN_TWO_SCRIPTS = re.compile(
    r"(?<=[a-zA-Z])[\u0370-\u052f]+|(?<![\u0370-\u052f])[\u0370-\u052f]+(?=[a-zA-Z])"
)


def visible(text: str) -> str:
    """The text with every invisible, direction-changing or look-alike character spelt out."""

    def hidden(c: str) -> bool:
        selector = "\ufe00" <= c <= "\ufe0f" or "\U000e0100" <= c <= "\U000e01ef" or "\u180b" <= c <= "\u180f"
        return c not in " \n\t" and (unicodedata.category(c)[0] in "CZ" or c in _BLANKS or selector)

    text = _WORD_IN_TWO_SCRIPTS.sub(lambda word: json.dumps(word[0])[1:-1], text)
    return text.translate(
        {ord(c): json.dumps(c)[1:-1] if c != "\x7f" else "\\u007f" for c in set(text) if hidden(c)}
    )


def named(person: Person) -> str:
    return clip(visible(" ".join(person.name.split())), 40) or person.id


def clip(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size - 1]}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def like(name: str, glob: str) -> bool:
    return fnmatchcase(name.lower(), glob.strip().lower())
