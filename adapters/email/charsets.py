"""Charset labels as mail programs mean them: Python lacks some, and reads others too narrowly."""

import re

from w3lib.encoding import resolve_encoding

ENCODED_WORD = re.compile(r"=\?([\w.:-]+)((?:\*[\w-]+)?\?[bq]\?[^?<>]*\?=)", re.IGNORECASE)


def codec(label: str) -> str:
    return resolve_encoding(label) or label


def relabelled(field: str) -> str:
    """A header whose encoded words name Python's codecs."""
    return ENCODED_WORD.sub(lambda word: f"=?{codec(word[1])}{word[2]}", field)
