"""A SQLite file as of one moment, read beside whoever may be writing to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..contracts.errors import SetupError
from . import Row, StoreError, migrations
from .sqlite import SqliteTx, as_text


class NewerFormat(SetupError):
    pass


class Snapshot(SqliteTx):
    def version(self) -> int:
        found: int = self.value("PRAGMA user_version")
        if found > (known := len(migrations.scripts())):
            raise NewerFormat(f"The database has format {found}, and this sayso knows only up to {known}.")
        return found

    def verify(self) -> None:
        if (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
            raise sqlite3.DatabaseError(verdict)

    def each(self, sql: str, value: object) -> Iterator[Row]:
        """One row at a time, as there may be more than fit in memory."""
        return self._db.execute(sql, {"1": value})

    def copy_to(self, target: Path) -> None:
        target.touch(0o600)
        with closing(sqlite3.connect(target)) as copy:
            self._db.backup(copy)


@contextmanager
def snapshot(path: Path, leave_no_trace: bool = False) -> Iterator[Snapshot]:
    if not path.is_file():
        raise SetupError(f"There is no {path}. Is SAYSO_HOME the folder that sayso runs on?")
    # Even read-only, SQLite would create a log beside a closed database unless it is called immutable.
    mode = "immutable=1" if leave_no_trace and not Path(f"{path}-wal").exists() else "mode=ro"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, isolation_level=None)) as db:
            db.row_factory, db.text_factory = sqlite3.Row, as_text
            db.execute("BEGIN")
            yield Snapshot(db, path)
    except (sqlite3.Error, StoreError) as error:
        raise SetupError(f"Cannot read {path}: {error.__cause__ or error}.") from None
