"""The names under [models]. A misspelt role would pass for an owner's own name, and never be used."""

from collections.abc import Collection
from difflib import SequenceMatcher

ROLES = ("main", "summary", "strong", "fallback", "planner", "worker", "judge")


def check_names(names: Collection[str]) -> None:
    """Raises `ValueError`."""
    for name in names:
        if not name or name != " ".join(name.split()):
            raise ValueError(f"{name!r} cannot be typed as a model's name: it is empty, or has stray spaces")
        if twins := [other for other in names if other != name and other.lower() == name.lower()]:
            raise ValueError(f"{name!r} and {twins[0]!r} are one name to the `model` command")
        # Beside the role itself, a name such as worker2 is meant.
        if missed := [role for role in ROLES if role not in names and _is_near(name.lower(), role)]:
            raise ValueError(
                f"{name!r} is not a role. Did you mean {missed[0]!r}? "
                "For a model of your own, choose a name that is less like it"
            )


def _is_near(name: str, role: str) -> bool:
    if abs(len(name) - len(role)) > 1:
        return False
    swaps = (f"{role[:n]}{role[n + 1]}{role[n]}{role[n + 2 :]}" for n in range(len(role) - 1))
    return name in swaps or SequenceMatcher(None, name, role).ratio() >= 0.8
