"""Keeps secrets out of whatever is stored, sent or logged."""

import re
from collections.abc import Iterable, Mapping

SHORTEST_SECRET = 8  # anything shorter would be found in ordinary text

SECRET_NAME = re.compile(r"(key|token|secret|password|authorization)$", re.IGNORECASE)
_TOKENS = (
    r"xox[abeprs]-[\w-]{10,}",
    r"xapp-\d-[\w-]{10,}",
    r"(?<!\d)\d{8,12}:AA[\w-]{30,}",
    r"\bsayso_[\w-]{43}",
    r"\bsk-(?:ant|proj)-[\w-]{20,}",
)


def secrets_in(settings: Mapping[str, object]) -> set[str]:
    return {value for name, value in settings.items() if isinstance(value, str) and SECRET_NAME.search(name)}


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        known = sorted(
            {secret for secret in secrets if len(secret) >= SHORTEST_SECRET}, key=len, reverse=True
        )
        self._pattern = re.compile("|".join([*map(re.escape, known), *_TOKENS]))

    def __call__(self, text: str) -> str:
        storable = text.encode(errors="replace").decode()  # half a surrogate pair cannot be stored
        return self._pattern.sub("[redacted]", storable)
