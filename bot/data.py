"""`sayso backup` and `sayso export`. Both read a snapshot, so they need no lock and hold up no reply."""

import json
import os
import shutil
import sqlite3
import stat
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..runner.config import Named
from ..runner.errors import SetupError
from ..runner.store import migrations
from ..runner.store.home import DATABASE, postgres
from .settings import Settings, load

FOLDERS = ("workspaces", "sidecars")
# Each type of line: its table, the order, and the column that names its task.
EXPORTED = {
    "task": ("tasks", "created", "id"),
    "event": ("events", "conversation, seq", "task"),
    "card": ("cards", "created", "task"),
    "charge": ("charges", "id", "task"),
    "result": ("results", "handle", "task"),
}


async def backup(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("folder", nargs="?", type=Path, help="a new folder (default: sayso-backup-TIME)")
    parser.epilog = "To restore, stop sayso and put a copy of the folder in the place of SAYSO_HOME."
    target = parser.parse_args(argv).folder or Path(time.strftime("sayso-backup-%Y%m%d-%H%M%S"))
    home = load().home
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise SetupError(f"{target} already exists. Name a new folder for the backup.")
    if any(target.resolve().is_relative_to((home / name).resolve()) for name in FOLDERS):
        raise SetupError(f"{target} is among the files to be copied. Name a folder outside {home}.")
    try:
        with _snapshot(load()) as db:
            target.parent.mkdir(parents=True, exist_ok=True)
            # It gets its name last, so a backup that broke off cannot pass for a whole one.
            with TemporaryDirectory(prefix=".sayso-unfinished-", dir=target.absolute().parent) as scratch:
                copy = Path(scratch, "home")
                copy.mkdir(0o700)
                _copy_database(db, copy / DATABASE)
                for name in FOLDERS:
                    if (home / name).exists():
                        _copy_folder((home / name).resolve(), copy / name)
                copy.rename(target)
    except OSError as error:
        raise SetupError(f"No backup was made: {error}.") from None
    print(f"Backed up {home} to {target.absolute()}")
    return 0


async def export(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("file", nargs="?", type=Path, help="a new file (default: standard output)")
    parser.add_argument("--person", help="only this person's tasks, such as telegram:1001")
    parser.add_argument("--no-words", action="store_true", help="leave out messages, arguments and results")
    args = parser.parse_args(argv)
    try:
        person = args.person and TypeAdapter(Named).validate_python(args.person)
    except ValidationError:
        raise SetupError("--person takes an id such as telegram:1001 or slack:U012AB.") from None
    try:
        with _snapshot(load()) as db, ExitStack() as stack:
            output = sys.stdout
            if args.file:
                output = stack.enter_context(open(args.file, "x", opener=_privately))
            for line in _lines(db, person, words=not args.no_words):
                print(json.dumps(line), file=output)
            output.flush()
    except BrokenPipeError:  # as with `| head`; the last flush must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise SetupError(f"Cannot write {args.file or 'the export'}: {error.strerror}.") from None
    return 0


@contextmanager
def _snapshot(settings: Settings) -> Iterator[sqlite3.Connection]:
    with ExitStack() as stack:
        folder = settings.home
        if url := settings.env.sayso_database_url:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="sayso-")))
            postgres("moving").copy_out(url, folder / DATABASE)
        yield stack.enter_context(_reading(folder))


@contextmanager
def _reading(home: Path) -> Iterator[sqlite3.Connection]:
    path = home / DATABASE
    if not path.is_file():
        raise SetupError(f"There is no {path}. Is SAYSO_HOME the folder that sayso runs on?")
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.execute("BEGIN")
            yield db
    except sqlite3.Error as error:
        raise SetupError(f"Cannot copy from {path}: {error}.") from None


def _lines(db: sqlite3.Connection, person: str | None, words: bool) -> Iterator[dict[str, Any]]:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > (known := len(migrations.scripts())):
        raise SetupError(f"The database has format {version}, and this sayso knows only up to {known}.")
    for type, (table, order, task) in EXPORTED.items():
        if type == "result" and not words:
            continue
        only = f"WHERE {task} IN (SELECT id FROM tasks WHERE person = :person)" if person else ""
        for row in db.execute(f"SELECT * FROM {table} {only} ORDER BY {order}", {"person": person}):
            line = {"type": type, **row}
            if type == "event":
                line |= {
                    "facts": json.loads(row["facts"]),
                    "words": json.loads(row["words"]) if words else {},
                }
            elif type == "result":
                line["outside"] = json.loads(row["outside"])
            yield line


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _copy_database(db: sqlite3.Connection, target: Path) -> None:
    target.touch(0o600)
    with closing(sqlite3.connect(target)) as copy:
        db.backup(copy)


def _copy_folder(source: Path, target: Path) -> None:
    """Tools may be changing it meanwhile, so files can vanish, and no link is ever followed."""

    def unless_gone(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    for folder, folders, files, fd in os.fwalk(source, onerror=unless_gone):
        into = target / Path(folder).relative_to(source)
        into.mkdir(0o700)
        for name in folders + files:
            with suppress(FileNotFoundError):
                _copy_entry(name, fd, into / name)


def _copy_entry(name: str, folder: int, target: Path) -> None:
    found = os.lstat(name, dir_fd=folder)
    if stat.S_ISLNK(found.st_mode):
        target.symlink_to(os.readlink(name, dir_fd=folder))
    elif stat.S_ISREG(found.st_mode):  # pipes and sockets hold nothing
        with (
            open(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb") as source,
            open(target, "xb", opener=_privately) as copy,
        ):
            shutil.copyfileobj(source, copy)
        target.chmod(0o600 | (found.st_mode & stat.S_IXUSR))
        os.utime(target, ns=(found.st_atime_ns, found.st_mtime_ns))
