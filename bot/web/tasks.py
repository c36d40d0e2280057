"""Starting, following and stopping tasks."""

import secrets
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from aiohttp import web

from ...runner.approvals import budget
from ...runner.contracts.channel import Message
from ...runner.core import progress
from ...runner.journal import replay
from ...runner.journal.tasks import Action
from ...runner.operations.trace import is_private_from
from ...runner.store import StoreError, Tx
from . import approvals, board, starting
from .changes import within
from .routes import HttpError, Route, WebRequest, anyone
from .shapes import Call, NewTask, Progress, Shape, Task, moment

LOOK_EVERY = 0.25  # seconds, at a working task's progress
LOOK_AT_DELEGATES = 1
KEEP_ALIVE = 15


def _call(action: Action) -> Call:
    under_way = action.running or action.children
    return Call(tool=action.call.name, status=action.status or ("running" if under_way else "proposed"))


def _described(tx: Tx, visit: WebRequest, id: str) -> Task:
    rt, viewer = visit.rt, visit.person
    person = tx.value("SELECT person FROM tasks WHERE id = ?", id)
    own = person and rt.people.human(person) == rt.people.human(viewer.id)
    if not (own or rt.people.is_owner(viewer)) or not tx.one("SELECT 1 FROM events WHERE task = ?", id):
        raise HttpError(404, "You have no such task.")
    task, hidden = replay(tx, id), is_private_from(rt.people, tx, viewer, id)
    place, cards = task.place, [] if hidden else approvals.of_task(tx, task)
    named = place.platform == board.PLATFORM and place.thread not in ("", task.asked.message)
    return Task(
        id=id,
        status=task.status,
        over=task.over,
        person=person,
        conversation=place.thread if named and not task.asked.parent else None,
        created=moment(task.asked.at),
        usd=round(budget.task_cost(tx, id), 6),
        hidden=hidden,
        calls=[_call(action) for action in task.actions],
        approvals=[approvals.described(tx, visit, *found) for found in cards],
        answer=task.ended.text if task.ended and not hidden else None,
    )


async def start_task(visit: WebRequest) -> Task:
    """Start a task. Sent again with the same Idempotency-Key, it gives the first task."""
    rt, person, new = visit.rt, visit.person, await visit.body(NewTask)
    id, key = secrets.token_hex(8), visit.request.headers.get("Idempotency-Key")
    message = Message(board.place_of(person.id, new.conversation or id), id, person, new.text, private=True)

    def run(tx: Tx) -> Task:
        task = starting.once(
            tx, person.id, key, new.model_dump_json(), lambda: starting.start(rt, tx, message, alone=True)
        )
        return _described(tx, visit, task)

    return await rt.store.transact(run)


async def get_task(visit: WebRequest) -> Task:
    """A task as it stands, with its answer once it is over."""
    return await visit.rt.store.transact(lambda tx: _described(tx, visit, visit.id))


async def stop_task(visit: WebRequest) -> Task:
    """Stop a task."""
    task = await get_task(visit)
    try:
        await visit.command(f"stop {task.id}")
    except HttpError as refusal:
        raise HttpError(409 if (await get_task(visit)).over else 403, str(refusal)) from None
    return await get_task(visit)


async def follow_task(visit: WebRequest) -> web.StreamResponse:
    """Server-sent events: `task` at each change, `progress` with the text so far, and `end`."""
    events = _events(visit)
    first = await anext(events)  # a refusal must come before the stream begins
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    with suppress(ConnectionError, HttpError, StoreError):
        await response.prepare(visit.request)
        await response.write(first)
        async for event in events:
            await response.write(event)
    return response


def _event(name: str, data: Shape) -> bytes:
    return f"event: {name}\ndata: {data.model_dump_json()}\n\n".encode()


async def _events(visit: WebRequest) -> AsyncIterator[bytes]:
    rt, sent, text = visit.rt, None, ""
    while True:
        change = visit.site.changes.next(visit.id)
        await anyone(visit.site, visit.request)  # the token may have been revoked
        task = await get_task(visit)
        if task.over:
            yield _event("end", task)
            return
        yield b":\n\n" if task == sent else _event("task", task)
        sent, busy = task, task.status in ("working", "background") and not task.hidden
        # What a delegated task does is no change to this one, so look again soon.
        delegating = task.status == "waiting" and any(call.status == "running" for call in task.calls)
        until = time.monotonic() + (LOOK_AT_DELEGATES if delegating else KEEP_ALIVE)
        while not change.is_set() and time.monotonic() < until:
            await within(LOOK_EVERY if busy else until - time.monotonic(), change)
            if busy and (now := rt.progress.texts.get(visit.id)) and now != text:
                text = now
                yield _event("progress", Progress(text=rt.redact(text)[-progress.LONGEST :]))


ROUTES = [
    Route(
        "POST", "/api/tasks", start_task, status=202, takes=NewTask, gives=Task, headers=("Idempotency-Key",)
    ),
    Route("GET", "/api/tasks/{id}", get_task, gives=Task),
    Route("GET", "/api/tasks/{id}/events", follow_task, gives="text/event-stream"),
    Route("POST", "/api/tasks/{id}/stop", stop_task, gives=Task),
]
