"""Faults that a person can put right."""

from collections.abc import Iterator
from contextlib import contextmanager


class SetupError(Exception):
    """sayso cannot work as it is set up. The message names the cause and the fix."""


class NotDownloaded(SetupError):
    """A model's files are not here, and could not be fetched."""


class CannotDo(Exception):
    """Nothing was changed. The message says why, to the person who tried."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around an import that fails without it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(
            f"This needs the '{extra}' extra ({error.name} is missing). "
            f'In the sayso checkout, run: pip install ".[{extra}]"'
        ) from error
