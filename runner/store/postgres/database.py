"""Connects to the server, and brings its tables up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from ...errors import SetupError, import_extra
from .. import Tx, migrations
from . import dialect
from .dialect import Connection, PostgresTx

# Every write transaction starts with it, so that they run one at a time, as on SQLite.
LOCK = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'sayso')})"

_DEFAULTS = {"connect_timeout": 5, "tcp_user_timeout": 10_000, "application_name": "sayso"}
_SESSION = """
    SET default_transaction_isolation = 'read committed';  -- so that what comes after LOCK sees the latest
    SET enable_seqscan = off;  -- a plan made while a queue was empty must suit it when it is full
    SET jit = off
"""


class Unreachable(SetupError):
    pass


def options(url: str) -> dict[str, Any]:
    try:
        return _DEFAULTS | conninfo_to_dict(url) | {"client_encoding": "UTF8", "autocommit": True}
    except psycopg.Error:  # its message may quote the password
        raise SetupError("SAYSO_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME.") from None


def connect(url: str) -> Connection:
    db = psycopg.connect(**options(url))
    db.execute(_SESSION)
    return db


@contextmanager
def connected(url: str) -> Iterator[Connection]:
    """With the server's errors in words for an owner."""
    try:
        with connect(url) as db:
            if db.info.server_version < 140_000 or db.info.parameter_status("server_encoding") != "UTF8":
                raise SetupError("SAYSO_DATABASE_URL must name a UTF8 database, on Postgres 14 or later.")
            yield db
    except psycopg.Error as error:
        kind = Unreachable if isinstance(error, psycopg.OperationalError) else SetupError
        reason = error.diag.message_primary or str(error).partition("\n")[0]
        raise kind(f"Cannot use the database in SAYSO_DATABASE_URL: {reason}") from None


@contextmanager
def snapshot(url: str) -> Iterator[Connection]:
    with connected(url) as db, db.transaction():
        db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield db


def version(tx: Tx) -> int:
    """The stored format, which is 0 in a new database."""
    found: int = tx.value("SELECT version FROM format") if tx.value("SELECT to_regclass('format')") else 0
    if found > (known := len(migrations.scripts())):
        raise SetupError(
            f"The database has format {found}, and this sayso knows only up to {known}. "
            "Upgrade sayso. Nothing was changed."
        )
    return found


def migrate(db: Connection) -> None:
    tx, scripts = PostgresTx(db), migrations.scripts("postgres")
    if version(tx) == len(scripts):
        return
    queue = import_extra("procrastinate.schema", "postgres").SchemaManager.get_schema()
    with db.transaction():
        tx.run(LOCK)
        if not (found := version(tx)):
            db.execute(queue)
            db.execute("CREATE TABLE format AS SELECT 0 AS version")
        for script in scripts[found:]:
            db.execute(dialect.script(script))
        tx.run("UPDATE format SET version = ?", len(scripts))
