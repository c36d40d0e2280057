"""Keeps secrets out of whatever is stored, sent or logged."""

import re
from collections.abc import Iterable

SHORTEST_SECRET = 8  # anything shorter would be found in ordinary text

_TOKENS = (
    r"xox[abeprs]-[\w-]{10,}",
    r"xapp-\d-[\w-]{10,}",
    r"(?<!\d)\d{8,12}:AA[\w-]{30,}",
    r"\bsk-(?:ant|proj)-[\w-]{20,}",
)


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        known = sorted(
            {secret for secret in secrets if len(secret) >= SHORTEST_SECRET}, key=len, reverse=True
        )
        self._pattern = re.compile("|".join([*map(re.escape, known), *_TOKENS]))

    def __call__(self, text: str) -> str:
        storable = text.encode(errors="replace").decode()  # half a surrogate pair cannot be stored
        return self._pattern.sub("[redacted]", storable)
