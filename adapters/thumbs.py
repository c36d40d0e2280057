"""Reads thumbs from reactions, on platforms that report each one as it is added or removed."""

from functools import lru_cache

THUMBS = {"👍": True, "👎": False}
REMEMBERED = 4_096  # pairs of a message and a person


class Thumbs:
    """People often add their new thumb before they remove the old, so a removal alone says too little."""

    def __init__(self) -> None:
        self._held = lru_cache(REMEMBERED)(lambda message, person: list[bool]())

    def change(self, message: str, person: str, up: bool, added: bool) -> bool | None:
        """The newest thumb that the person still has on the message."""
        held = self._held(message, person)
        if added:
            held.append(up)
        elif up in held:
            held.remove(up)
        return held[-1] if held else None
