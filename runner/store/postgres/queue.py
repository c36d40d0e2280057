"""Procrastinate's jobs and workers, through its SQL functions so that they are part of our transactions.

Its Python worker is not used: that finishes a job without checking that it still holds it.
"""

from collections.abc import Collection
from hashlib import sha256

from ...contracts.errors import SetupError, needs_extra
from .. import Row, Tx
from ..engine import WITH_WORK

LEASE = 10  # seconds without a heartbeat, after which a process counts as dead

# Procrastinate's minor releases rename and drop its functions, so this one schema is part of the first stored
# format. A later one can come only through a migration of ours.
_RELEASE = "3.10.0"
_SCHEMA_SHA256 = "c70ec4b400a60ad9592787653aae5ae77ae41bf801d56b5bd2712751a07f2009"


def schema() -> bytes:
    """For a new database. Nothing else uses the installed package."""
    with needs_extra("postgres"):
        from procrastinate.schema import SchemaManager
    sql: bytes = SchemaManager.get_schema().encode()
    if sha256(sql).hexdigest() != _SCHEMA_SHA256:
        raise SetupError(
            "The installed Procrastinate would make tables that sayso does not know. "
            f"Run: pip install procrastinate=={_RELEASE}"
        )
    return sql


def join(tx: Tx) -> int:
    process: int = tx.value("SELECT procrastinate_register_worker_v1()")
    return process


def leave(tx: Tx, process: int) -> None:
    tx.run("SELECT procrastinate_unregister_worker_v1($1)", process)
    hand_on(tx)


def beat(tx: Tx, process: int) -> None:
    """Renew a lease, and end those that have run out."""
    tx.run("SELECT procrastinate_update_heartbeat_v1($1)", process)
    if tx.run("SELECT procrastinate_prune_stalled_workers_v1($1)", LEASE):
        hand_on(tx)


def hand_on(tx: Tx) -> None:
    """Free what belonged to processes that are gone."""
    tx.run(
        "UPDATE charges SET status = 'unknown' WHERE status = 'reserved'"
        " AND NOT EXISTS (SELECT 1 FROM procrastinate_workers AS alive WHERE alive.id = process)"
    )
    for job in tx.run("SELECT id, lock FROM procrastinate_jobs WHERE status = 'doing' AND worker_id IS NULL"):
        finish(tx, job["id"])
        tx.wake(job["lock"])
    for (conversation,) in tx.run(f"{WITH_WORK} AND status = 'background'"):  # such a call holds no job
        tx.wake(conversation)


def defer(tx: Tx, key: str) -> None:
    """The key is the job's lock, and its kind the queue. One waiting job for a key is enough."""
    tx.run(
        "SELECT procrastinate_defer_jobs_v1(ARRAY[ROW(split_part(key, ':', 1), 'advance', 0, key,"
        " NULL, '{}', NULL)]::procrastinate_job_to_defer_v1[]) FROM CAST($1 AS TEXT) AS key"
        " WHERE NOT EXISTS (SELECT 1 FROM procrastinate_jobs WHERE lock = key AND status = 'todo')",
        key,
    )


def take(tx: Tx, process: int, kinds: Collection[str], most: int) -> list[Row]:
    jobs: list[Row] = []
    while len(jobs) < most and (
        job := tx.one(
            "SELECT id, lock FROM procrastinate_fetch_job_v2($1, $2) WHERE id IS NOT NULL",
            list(kinds),
            process,
        )
    ):
        jobs.append(job)
    return jobs


def finish(tx: Tx, job: int) -> None:
    tx.run("SELECT procrastinate_finish_job_v1($1, 'succeeded', true)", job)
