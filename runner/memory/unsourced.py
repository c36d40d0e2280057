"""Works out the sources of tasks from format 1, which kept none, from what their results say.

An exchange is known there only by its speaker and its day, so each task that fits counts as a source.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial

from ..journal import history, sources
from ..journal.events import Asked, Finished, Noted, Started
from ..store import Row, Store, Tx
from ..store.queries import removal as sql
from ..store.queries.journal import SOURCE_EXISTS, TASK
from .reach import batches

DAY = 86_400
_DATE = r"(?P<day>\d{4}-\d\d-\d\d)"
_FACT = re.compile(rf"\(fact (?P<id>\w+), (?P<name>.*?), {_DATE}\)")
_SCHEDULE = re.compile(r"^(\w+-\d+): ", re.MULTILINE)
_EXCHANGE = re.compile(rf"^{_DATE} (?P<name>.*?): ", re.MULTILINE)


async def catch_up(store: Store) -> None:
    for some in batches(task for (task,) in await store.read(sql.WITH_UNKNOWN_SOURCES)):
        await store.transact(partial(_work_out, ids=some))


def _work_out(tx: Tx, ids: Sequence[str]) -> None:
    for id in ids:
        sources.keep(tx, id, set(_sources(tx, tx.one(TASK, id))))
        tx.run(sql.MARK_SOURCES_KNOWN, id)


def _sources(tx: Tx, task: Row) -> Iterator[str]:
    shown = [row["text"] for row in tx.run(sql.RESULTS_OF, task["id"])]
    for event in history(tx, task["id"]):
        match event:
            case Asked(place=place):
                answered = tx.run(sql.TASK_OF_ANSWER, place.room, place.thread)
                yield from (sources.of_task(id) for (id,) in answered)
            case Started(tool="read_result", args={"handle": str(handle)}):
                yield sources.of_task(handle.partition("-")[0])
            case Finished(tool="list_schedules"):
                yield from map(sources.of_schedule, _SCHEDULE.findall(event.text))
            case Noted(about="recalled") | Finished(tool="recall" | "remember"):
                shown.append(event.text)
    text = "\n".join(shown)
    said = {(match["name"], match["day"]) for match in _EXCHANGE.finditer(text)}
    for match in _FACT.finditer(text):
        if tx.one(SOURCE_EXISTS["fact"], match["id"]):
            yield sources.of_fact(match["id"])
        else:  # it is gone, but its giver may yet be erased
            said.add((match["name"], match["day"]))
    for name, day in said:
        yield from map(sources.of_task, _said_on(tx, task, name, day))


def _said_on(tx: Tx, recaller: Row, name: str, day: str) -> list[str]:
    """A task that was erased has no name left, so it may be anyone's."""
    try:
        start = datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()
    except ValueError:  # some other text, which only looks like a date
        return []
    rows = tx.run(sql.ASKED_BETWEEN, start, start + DAY, name)
    return [id for id, room, private in rows if room == recaller["room"] or (private and recaller["private"])]
