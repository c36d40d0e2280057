"""Clears what erased words leave on the disk."""

import asyncio
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from ..contracts.channel import Place
from ..contracts.tool import personal_folder
from ..runtime import Runtime
from ..store.home import DATABASE

WAIT_FOR_READERS = 3  # seconds, for a backup or an export to let go of the log


async def remove_files(rt: Runtime, room: str) -> list[Path]:
    """Delete a chat's workspace and hidden folder. Returns what would not go."""
    folders = [rt.home.workspace(Place.parse(room)), rt.home.hidden(Place.parse(room))]
    for folder in filter(Path.exists, folders):
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
    return list(filter(Path.exists, folders))


async def remove_personal_files(rt: Runtime, person: str) -> list[Path]:
    """Delete what tools keep of a person in the chats that they share. Returns what would not go."""
    left: list[Path] = []
    for (room,) in await rt.store.read("SELECT DISTINCT room FROM tasks WHERE person = ?", person):
        hidden_folder = rt.home.hidden(Place.parse(room))
        # In format 1 a chat had one browser profile. Nothing tells whose logins it holds.
        folder, shared = personal_folder(hidden_folder, person), hidden_folder / "browser.json"
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        with suppress(OSError):
            shared.unlink()
        left += filter(Path.exists, (folder, shared))
    return left


async def empty_log(rt: Runtime) -> list[Path]:
    """SQLite's write-ahead log keeps earlier versions of pages. Returns the files that still may."""
    path = rt.home.root / DATABASE
    if not path.exists():  # on Postgres
        return []

    def checkpoint() -> bool:
        # A checkpoint holds up writers while it waits, so each try is short.
        with closing(sqlite3.connect(path, timeout=0.1)) as db:
            busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not busy

    deadline = time.monotonic() + WAIT_FOR_READERS
    while not await asyncio.to_thread(checkpoint):
        if time.monotonic() > deadline:
            return [path]
        await asyncio.sleep(0.1)
    return []
