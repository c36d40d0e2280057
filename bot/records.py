"""The records that `sayso export` writes. Their fields are public, so they are named here one by one."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..runner.contracts.errors import SetupError
from ..runner.journal.events import QUOTING
from ..runner.store import migrations
from ..runner.store.sqlite import as_text

OF_THEIR_TASKS = "task IN (SELECT id FROM tasks WHERE person = :person)"
THEIR_OWN = "person = :person"


@dataclass(frozen=True)
class Source:
    table: str
    fields: str
    order: str
    of_person: str
    since: int = 1  # the format that has its table


SOURCES = {
    "task": Source(
        "tasks",
        "id, conversation, person, name, private, status, created, parent, accepted, erased",
        "created",
        THEIR_OWN,
    ),
    "event": Source(
        "events", "conversation, seq, task, kind, facts, words", "conversation, seq", OF_THEIR_TASKS
    ),
    "result": Source("results", "handle AS call, task, text", "handle", OF_THEIR_TASKS),
    "charge": Source(
        "charges",
        "id, task, person, at, day, purpose, model, tool, status, input AS input_tokens,"
        " output AS output_tokens, cached AS cached_tokens, cache_write AS cache_write_tokens, usd",
        "id",
        OF_THEIR_TASKS,
    ),
    "memory": Source("facts", "id, scope, person, name, task, created, expires, text", "number", THEIR_OWN),
    "schedule": Source(
        "schedules",
        "id, conversation, person, name, kind, timing, timezone, due, paused IS NOT NULL AS paused, text",
        "since, id",
        THEIR_OWN,
    ),
    "damaged": Source(
        "set_aside", "what, conversation, task, why, stored AS text", "id", OF_THEIR_TASKS, since=2
    ),
}
FLAGS = ("private", "accepted", "erased", "paused")  # stored as 0 or 1
OBJECTS = ("facts", "words")  # stored as JSON
WITHOUT_WORDS: dict[str, Any] = {"words": {}, "text": ""}


def records(db: sqlite3.Connection, person: str | None, words: bool) -> Iterator[dict[str, Any]]:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > (known := len(migrations.scripts())):
        raise SetupError(f"The database has format {version}, and this sayso knows only up to {known}.")
    for type, source in SOURCES.items():
        if source.since > version:
            continue
        only = f"WHERE {source.of_person}" if person else ""
        query = f"SELECT {source.fields} FROM {source.table} {only} ORDER BY {source.order}"
        for row in db.execute(query, {"person": person}):
            try:
                record = {"type": type} | {
                    name: _value(name, stored, words) for name, stored in dict(row).items()
                }
            except (ValueError, AttributeError, RecursionError):
                record = _not_yet_set_aside(row, words)
            yield record


def _not_yet_set_aside(event: sqlite3.Row, words: bool) -> dict[str, Any]:
    return {
        "type": "damaged",
        "what": "step" if event["task"] else "summary",
        "conversation": event["conversation"],
        "task": event["task"],
        "why": "its content is garbled",
        "text": json.dumps(dict(event), ensure_ascii=False, default=repr) if words else "",
    }


def _value(name: str, stored: Any, words: bool) -> Any:
    if name in WITHOUT_WORDS and not words:
        return WITHOUT_WORDS[name]
    if name in OBJECTS:
        return {key: value for key, value in json.loads(stored).items() if words or key not in QUOTING}
    if isinstance(stored, bytes):  # which only damage leaves
        return as_text(stored)
    return bool(stored) if name in FLAGS and stored is not None else stored
