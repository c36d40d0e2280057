"""How a request becomes a task: within the limits of a chat message, and once for each idempotency key."""

import json
import time
from collections.abc import Callable
from typing import Any

from ...runner.contracts.channel import Message
from ...runner.runtime import Runtime
from ...runner.store import Tx
from . import tokens
from .routes import HttpError


def start(rt: Runtime, tx: Tx, message: Message, **details: Any) -> str:
    """A refusal goes to the caller, and not to the chat. `details` are further fields of `Asked`."""
    if not rt.people.admits(message.sender):
        raise HttpError(403, f"{message.sender.id} is not admitted.")
    if rt.admission.shut_out(message.sender, message.place, message.private):
        raise HttpError(403, f"An owner has blocked {message.place.room}.")
    if not message.text.strip() and not message.attachments:
        raise HttpError(400, "The text is empty.")
    if refusal := rt.intake.over_a_limit(tx, message):
        raise HttpError(429 if refusal.flood else 413, str(refusal))
    return rt.intake.submit(tx, message, **details)


def once(tx: Tx, caller: str, key: str | None, request: str, begin: Callable[[], str]) -> str:
    """Begin a task, unless the caller has used this idempotency key for it already."""
    if not key:
        return begin()
    key, digest = tokens.digest(json.dumps([caller, key])), tokens.digest(request)
    if earlier := tx.one("SELECT digest, task FROM api_requests WHERE key = ?", key):
        if earlier["digest"] != digest:
            raise HttpError(409, "That idempotency key was already used for a different request.")
        return str(earlier["task"])
    task = begin()
    tx.insert("api_requests", key=key, digest=digest, task=task, at=time.time())
    return task
