"""What `sayso doctor` checks of the home folder and the database, without changing either."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from ...adapters.findings import Finding
from ...runner import damage
from ...runner.contracts.errors import SetupError
from ...runner.contracts.text import counted
from ...runner.core import disk_watch
from ...runner.store import Tx, migrations
from ...runner.store.home import DATABASE, ROOM_TO_START, postgres
from ...runner.store.sqlite import SqliteTx, as_text
from ..settings import Settings

MOST_NAMED = 5
LOOK_FOR = 60  # seconds, for damaged rows


def check(settings: Settings) -> Iterator[Finding]:
    home, path = settings.home, settings.home / DATABASE
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
    folder = home if nearest == path else nearest
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK) and os.access(nearest, os.W_OK)):
        fix = "Name a folder that this user may write to."
        yield Finding("database", "fault", f"sayso cannot keep its state in {home}.", "SAYSO_HOME", fix)
        return
    if shutil.disk_usage(nearest).free < ROOM_TO_START:
        yield Finding(
            "disk", "fault", f"The disk that holds {home} is full.", "SAYSO_HOME", "Make room there."
        )
    elif free := disk_watch.low(nearest):
        yield Finding("disk", "warning", f"The disk has only {free}.", "SAYSO_HOME", "Make room there.")
    if settings.env.sayso_database_url:
        yield from _postgres(settings)
    elif nearest == path:
        yield from _sqlite(settings, path)
    else:
        yield Finding("database", "ok", f"The first start creates {path}.")
        yield from _owners(settings, on_record=())


def _sqlite(settings: Settings, path: Path) -> Iterator[Finding]:
    # Even read-only, SQLite would create a log beside a closed database unless it is called immutable.
    mode = "mode=ro" if path.with_name(f"{DATABASE}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > len(migrations.scripts()):
                detail = f"{path} has format {version}, which is newer than this sayso."
                yield Finding("database", "fault", detail, "SAYSO_HOME", "Upgrade sayso.")
                return
            if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            rows = db.execute("SELECT id FROM admissions WHERE standing = 'owner'") if version else ()
            owners = [id for (id,) in rows]
            db.row_factory, db.text_factory = sqlite3.Row, as_text
            db.execute("BEGIN")
            damaged = list(_damage(SqliteTx(db), version))
    except sqlite3.Error as error:
        fix = "Stop sayso, move the file aside, and restore a backup."
        yield Finding("database", "fault", f"Cannot read {path}: {error}.", "SAYSO_HOME", fix)
        return
    yield from damaged or [Finding("database", "ok", f"{path} is sound.")]
    yield from _owners(settings, owners)


def _postgres(settings: Settings) -> Iterator[Finding]:
    try:
        shared, owners = postgres("cluster").examine(settings.env.sayso_database_url, settings.home)
        with (database := postgres("database")).snapshot(settings.env.sayso_database_url) as db:
            damaged = list(_damage(tx := database.PostgresTx(db), database.version(tx)))
    except SetupError as error:
        fix = "Correct the address, or start the server."
        yield Finding("database", "fault", str(error), "SAYSO_DATABASE_URL", fix)
        return
    yield from damaged or [Finding("database", "ok", "Postgres answers.")]
    if shared:
        yield Finding("workspaces", "ok", f"{settings.home} is the folder that the gateway has.")
    elif shared is None:
        detail = "No gateway is running, so there is no folder to compare this one with."
        yield Finding("workspaces", "warning", detail, "SAYSO_HOME", "Check again while sayso run is up.")
    else:
        detail = f"{settings.home} is not the folder that the gateway has, so tools see different files."
        yield Finding("workspaces", "fault", detail, "SAYSO_HOME", "Mount one volume there on every machine.")
    yield from _owners(settings, owners)


def _damage(tx: Tx, version: int) -> Iterator[Finding]:
    if not version:
        return
    found, deadline = [], time.monotonic() + LOOK_FOR
    for fault in damage.examine(tx):
        found += [str(fault)] if fault else []
        if time.monotonic() > deadline:
            detail = f"It is too large to read whole in {LOOK_FOR} seconds, so older tasks were not checked."
            yield Finding("history", "warning", detail, "SAYSO_HOME", "sayso damage reads them all.")
            break
    if found:
        fix = "Run sayso damage, which sets them aside. If it happens again, have the disk checked."
        yield Finding("database", "fault", _named(found, "cannot be read"), "SAYSO_HOME", fix)
    rows = (
        tx.run("SELECT what, conversation, task, why FROM set_aside ORDER BY id DESC") if version > 1 else []
    )
    if kept := [f"{damage.describe(*where)} ({why})" for *where, why in rows]:
        fix = "sayso export has their content, and sayso damage clear deletes them."
        yield Finding("damage", "warning", _named(kept, "had to be set aside"), "SAYSO_HOME", fix)


def _named(records: Sequence[str], fate: str) -> str:
    more = f"; and {len(records) - MOST_NAMED:,} more" if len(records) > MOST_NAMED else ""
    return f"{counted(len(records), 'stored record')} {fate}: {'; '.join(records[:MOST_NAMED])}{more}."


def _owners(settings: Settings, on_record: Sequence[str]) -> Iterator[Finding]:
    if not settings.env.sayso_owners and not on_record:
        fix = "Start sayso run, and send the bot the code that it prints."
        yield Finding("owners", "warning", "There is none yet.", "SAYSO_OWNERS", fix)
