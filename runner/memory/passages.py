"""Search of earlier conversation. Tasks are indexed when somebody searches, so a message pays nothing."""

import json
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import partial

from ..approvals.endings import SILENCE
from ..contracts.tool import Result
from ..journal import history, read, sources
from ..journal.events import Asked, Ended
from ..store import Store, Tx
from ..store.queries import memory as sql
from . import search
from .reach import batches
from .scopes import Scope, personal

LONGEST_INDEXED = 20_000  # characters of a message or an answer
EXCERPT = 300


async def find(store: Store, scope: Scope, conversation: str, query: str, count: int) -> list[Result]:
    """The best exchanges that are not in this conversation's window."""
    await _catch_up(store, scope)
    window = {task for (task,) in await store.read(sql.TASKS_IN_WINDOW, conversation)}
    hits = await search.find(store, "passages", scope.own, query, count + len(window))
    tasks = [hit["task"] for hit in hits if hit["task"] not in window][:count]
    told = await store.transact(lambda tx: [_retold(tx, task, query) for task in tasks])
    return [result for result in told if result.text]


def hide(tx: Tx, tasks: Collection[str]) -> None:
    """Keep tasks out of every search from now on."""
    indexed = drop(tx, tasks)
    for task in tasks:
        tx.insert("passages", task=task, scope="", terms="")
    if indexed:
        search.purge(tx, "passages")


def drop(tx: Tx, tasks: Collection[str]) -> bool:
    """Returns whether any had words, which stay in the index until it is purged."""
    dropped = [tx.value(sql.DELETE_PASSAGE, task) for task in tasks]
    return any(dropped)


def index_again(tx: Tx, task: str) -> None:
    """At the next search, unless it is hidden."""
    tx.run(sql.DELETE_UNHIDDEN_PASSAGE, task)


async def _catch_up(store: Store, scope: Scope) -> None:
    if scope.accounts:
        tasks = await store.read(sql.UNINDEXED_IN_DMS, json.dumps(scope.accounts))
    else:
        tasks = await store.read(sql.UNINDEXED_IN_ROOM, scope.room)
    scoped = [(task, personal(person) if scope.accounts else scope.saves_to) for task, person in tasks]
    for some in batches(scoped):
        await store.transact(partial(_index, tasks=some))


def _index(tx: Tx, tasks: Sequence[tuple[str, str]]) -> None:
    for task, scope in tasks:
        texts = [getattr(read(row), "text", "")[:LONGEST_INDEXED] for row in tx.run(sql.EXCHANGE, task)]
        terms = "" if SILENCE in texts else search.terms(scope, " ".join(texts))
        tx.run(sql.ADD_PASSAGE, task, scope, terms)


def _retold(tx: Tx, task: str, query: str) -> Result:
    """From the journal itself, so that what was erased there is gone here."""
    lines, untrusted_from = [], dict[str, None]()
    for event in history(tx, task):
        untrusted_from |= dict.fromkeys(getattr(event, "untrusted_from", ()))
        if isinstance(event, Asked) and event.text:
            day = datetime.fromtimestamp(event.at, UTC).date()
            lines.append(f"{day} {event.person.name or event.person.id}: {_excerpt(event.text, query)}")
        elif isinstance(event, Ended) and event.text:
            lines.append(f"  You: {_excerpt(event.text, query)}")
    return Result("\n".join(lines), tuple(untrusted_from), sources=(sources.of_task(task),))


def _excerpt(text: str, query: str) -> str:
    text, wanted = " ".join(text[:LONGEST_INDEXED].split()), set(search.words(query))
    starts = range(0, max(1, len(text) - EXCERPT // 2), EXCERPT // 2)
    best = max(
        starts, key=lambda at: sum(map(len, wanted.intersection(search.words(text[at : at + EXCERPT]))))
    )
    return "…" * (best > 0) + text[best : best + EXCERPT] + "…" * (best + EXCERPT < len(text))
