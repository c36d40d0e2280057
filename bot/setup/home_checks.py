"""What `sayso doctor` checks of the home folder and the database, without changing either."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from ...adapters.findings import Finding
from ...runner.errors import SetupError
from ...runner.store import migrations
from ...runner.store.home import DATABASE, postgres
from ..settings import Settings

LEAST_FREE_BYTES = 100 * 10**6


def check(settings: Settings) -> Iterator[Finding]:
    home, path = settings.home, settings.home / DATABASE
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
    folder = home if nearest == path else nearest
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK) and os.access(nearest, os.W_OK)):
        fix = "Name a folder that this user may write to."
        yield Finding("database", "fault", f"sayso cannot keep its state in {home}.", "SAYSO_HOME", fix)
        return
    if (free := shutil.disk_usage(nearest).free) < LEAST_FREE_BYTES:
        yield Finding("disk", "warning", f"{free // 10**6} MB are free.", "SAYSO_HOME", "Make room there.")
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
    except sqlite3.Error as error:
        fix = "Stop sayso, move the file aside, and restore a backup."
        yield Finding("database", "fault", f"Cannot read {path}: {error}.", "SAYSO_HOME", fix)
        return
    yield Finding("database", "ok", f"{path} is sound.")
    yield from _owners(settings, owners)


def _postgres(settings: Settings) -> Iterator[Finding]:
    try:
        shared, owners = postgres("cluster").examine(settings.env.sayso_database_url, settings.home)
    except SetupError as error:
        fix = "Correct the address, or start the server."
        yield Finding("database", "fault", str(error), "SAYSO_DATABASE_URL", fix)
        return
    yield Finding("database", "ok", "Postgres answers.")
    if shared:
        yield Finding("workspaces", "ok", f"{settings.home} is the folder that the gateway has.")
    elif shared is None:
        detail = "No gateway is running, so there is no folder to compare this one with."
        yield Finding("workspaces", "warning", detail, "SAYSO_HOME", "Check again while sayso run is up.")
    else:
        detail = f"{settings.home} is not the folder that the gateway has, so tools see different files."
        yield Finding("workspaces", "fault", detail, "SAYSO_HOME", "Mount one volume there on every machine.")
    yield from _owners(settings, owners)


def _owners(settings: Settings, on_record: Sequence[str]) -> Iterator[Finding]:
    if not settings.env.sayso_owners and not on_record:
        fix = "Start sayso run, and send the bot the code that it prints."
        yield Finding("owners", "warning", "There is none yet.", "SAYSO_OWNERS", fix)
