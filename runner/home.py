"""The home folder, which one process owns on SQLite, and several share on Postgres."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from .errors import SetupError, import_extra
from .sqlite import SqliteStore
from .store import Store

DATABASE, MOVED, LOCK = "sayso.db", "sayso.db.moved", "sayso.lock"
CONCURRENCY = 100


class HomeInUse(SetupError):
    pass


@dataclass(frozen=True)
class Seat:
    """A process's part among those on one Postgres."""

    url: str = field(repr=False)
    gateway: bool = True  # it holds the platforms' connections
    concurrency: int = CONCURRENCY  # conversations that it advances at a time
    patient: bool = False  # it waits for a database that is down
    on_lost: Callable[[], object] = lambda: None  # the others have its work now, and it can write no more


def postgres(module: str) -> ModuleType:
    return import_extra(f"{__package__}.postgres.{module}", "postgres")


def open_store(home: Path, url: str | None) -> AbstractAsyncContextManager[Store]:
    """For a program that works beside the bot, whether that runs or not."""
    return postgres("store").PostgresStore.open(url) if url else SqliteStore.open(home / DATABASE)


def prepare(home: Path) -> None:
    try:
        home.mkdir(parents=True, exist_ok=True)
        home.chmod(0o700)
        (home / LOCK).touch(0o600)
    except OSError as error:
        raise SetupError(f"Cannot use {home} as SAYSO_HOME: {error.strerror}.") from error
