"""Starting, following and stopping tasks."""

import json
import secrets
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

from aiohttp import web

from ...adapters.http import place_of
from ...runner import admission, budget, intake
from ...runner.channel import Message
from ...runner.journal import replay
from ...runner.posts import progress
from ...runner.runtime import Runtime
from ...runner.store import StoreError, Tx
from ..commands.trace import is_private_from
from . import approvals, board, tokens
from .routes import Refusal, Route, Visit, anyone
from .shapes import CallState, NewTask, Shown, TaskState

LOOK_EVERY = 0.25  # seconds, at a working task's progress
KEEP_ALIVE = 15


def start(rt: Runtime, tx: Tx, message: Message, **details: Any) -> str:
    """Within the limits of a chat message, but a refusal goes to the caller and not to the chat."""
    if not rt.people.admits(message.sender):
        raise Refusal(403, f"{message.sender.id} is not admitted.")
    if admission.shut_out(rt, message.sender, message.place, message.private):
        raise Refusal(403, f"An owner has blocked {message.place.room}.")
    if refusal := intake.over_a_limit(rt, tx, message):
        raise Refusal(413 if len(message.text) > rt.config.limits.message_characters else 429, refusal)
    return intake.submit(rt, tx, message, **details)


def once(tx: Tx, caller: str, key: str | None, request: str, begin: Callable[[], str]) -> str:
    """Begin a task, unless the caller has used this idempotency key for it already."""
    if not key:
        return begin()
    key, digest = tokens.digest(json.dumps([caller, key])), tokens.digest(request)
    if earlier := tx.one("SELECT digest, task FROM api_requests WHERE key = ?", key):
        if earlier["digest"] != digest:
            raise Refusal(409, "That idempotency key was already used for a different request.")
        return str(earlier["task"])
    tx.insert("api_requests", key=key, digest=digest, task=(task := begin()))
    return task


def _state(tx: Tx, visit: Visit, id: str) -> TaskState:
    rt, viewer = visit.rt, visit.person
    person = tx.value("SELECT person FROM tasks WHERE id = ?", id)
    own = person and rt.people.human(person) == rt.people.human(viewer.id)
    if not (own or rt.people.is_owner(viewer)) or not tx.one("SELECT 1 FROM events WHERE task = ?", id):
        raise Refusal(404, "You have no such task.")
    task, hidden = replay(tx, id), is_private_from(rt, tx, viewer, id)
    return TaskState(
        id=id,
        status=task.status,
        over=task.over,
        person=person,
        conversation=str(task.place),
        created=task.asked.at,
        usd=budget.task_cost(tx, id),
        hidden=hidden,
        calls=[
            CallState(tool=a.call.name, status=a.status or ("running" if a.running else "proposed"))
            for a in task.actions
        ],
        approvals=[approvals.described(rt, viewer, task, card) for card in task.open_cards if not hidden],
        answer=task.ended.text if task.ended and not hidden else None,
        joined=task.joined or None,
    )


async def submit(visit: Visit) -> TaskState:
    """Start a task. Sent again with the same Idempotency-Key, it gives the first task."""
    rt, new, id = visit.rt, await visit.body(NewTask), secrets.token_hex(8)
    place = place_of(visit.person.id, new.conversation or id)
    key = visit.request.headers.get("Idempotency-Key")

    def run(tx: Tx) -> TaskState:
        def begin() -> str:
            task = start(rt, tx, Message(place, id, visit.person, new.text, private=True), alone=not new.join)
            board.keep(tx, place, Shown(id=id, mine=True, text=rt.redact(new.text), task=task))
            return task

        return _state(tx, visit, once(tx, visit.person.id, key, new.model_dump_json(), begin))

    return await rt.store.transact(run)


async def get_task(visit: Visit) -> TaskState:
    """A task as it stands, with its answer once it is over."""
    return await visit.rt.store.transact(lambda tx: _state(tx, visit, visit.id))


async def stop(visit: Visit) -> TaskState:
    """Stop a task."""
    await visit.command(f"stop {(await get_task(visit)).id}")
    return await get_task(visit)


async def follow(visit: Visit) -> web.StreamResponse:
    """Server-sent events: `task` at each change, `progress` with the text so far, and `end`."""
    events = _events(visit)
    first = await anext(events)  # a refusal must come before the stream begins
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    with suppress(ConnectionError, Refusal, StoreError):
        await response.prepare(visit.request)
        await response.write(first.encode())
        async for event in events:
            await response.write(event.encode())
    return response


async def _events(visit: Visit) -> AsyncIterator[str]:
    rt, sent, text = visit.rt, None, ""
    while True:
        change, until = visit.site.changes.next(visit.id), time.monotonic() + KEEP_ALIVE
        await anyone(visit.site, visit.request)  # the token may have been revoked
        state = await get_task(visit)
        name = "end" if state.over else "task"
        yield ":\n\n" if state == sent else f"event: {name}\ndata: {state.model_dump_json()}\n\n"
        if state.over:
            return
        sent, busy = state, state.status in ("working", "background") and not state.hidden
        while not change.is_set() and time.monotonic() < until:
            await board.within(LOOK_EVERY if busy else KEEP_ALIVE, change)
            if busy and (now := rt.progress.get(visit.id)) and now != text:
                text = now
                data = json.dumps({"text": rt.redact(text)[-progress.LONGEST :]})
                yield f"event: progress\ndata: {data}\n\n"


ROUTES = [
    Route(
        "POST", "/api/tasks", submit, TaskState, NewTask, status=202, parameters={"Idempotency-Key": "header"}
    ),
    Route("GET", "/api/tasks/{id}", get_task, TaskState),
    Route("GET", "/api/tasks/{id}/events", follow, "text/event-stream"),
    Route("POST", "/api/tasks/{id}/stop", stop, TaskState),
]
