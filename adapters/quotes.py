"""How the words that a message forwards or replies to are shown to the model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent

from ..runner.contracts.text import clip
from . import Attachment

QUOTE_CHARACTERS = 4_000
REMINDER_CHARACTERS = 200  # enough for the model to tell which of its own messages is meant


@dataclass(frozen=True)
class Quote:
    text: str
    outside: bool  # the words are neither the sender's nor the bot's
    files: tuple[Attachment, ...] = ()


def of_the_bot(text: str) -> Quote:
    """With any address broken up: one that the model wrote must not pass for one that a person typed."""
    reminder = re.sub(r"\.|://", " ", clip(text, REMINDER_CHARACTERS))
    return Quote(_block("Replying to you", reminder), outside=False)


def of_a_person(name: str, text: str, outside: bool, files: Sequence[Attachment] = ()) -> Quote:
    said = clip(text, QUOTE_CHARACTERS) or ", ".join(file.name for file in files)
    return Quote(_block(f"Replying to {name}", said), outside, tuple(files))


def forward(text: str, name: str = "") -> str:
    return _block(f"Forwarded from {name}" if name else "Forwarded", text)


def joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _block(label: str, text: str) -> str:
    return f"[{' '.join(label.split())}]\n{indent(text, '> ', lambda line: True)}".strip()
