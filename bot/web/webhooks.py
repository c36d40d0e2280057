"""Tasks that other services start. What they send is outside text, and nobody is there to be asked."""

import hmac
import json
import re
import secrets
from functools import cache
from typing import Any
from urllib.parse import parse_qs

from aiohttp import web

from ...runner.approvals.people import TERMINAL
from ...runner.contracts.channel import Message, Person, Place, PlatformRefused
from ...runner.runtime import Runtime
from ...runner.store import Tx
from . import starting, tokens
from .board import place_of
from .routes import HttpError, Route, Site, WebRequest, bearer, read
from .settings import WebhookSettings
from .shapes import Accepted

_PLACEHOLDER = re.compile(r"\{\{\s*body((?:\.[^.\s{}]+)*)\s*\}\}")


async def sender(site: Site, request: web.Request) -> Person:
    """The secret comes as a bearer token, or signs the body as GitHub does."""
    if hook := site.settings.toml.webhooks.get(request.match_info["name"]):
        offered, expected = bearer(request), hook.secret.get_secret_value()
        if signature := request.headers.get("X-Hub-Signature-256"):
            signed = hmac.digest(expected.encode(), await read(request), "sha256")
            offered, expected = signature, f"sha256={signed.hex()}"
        if hmac.compare_digest(tokens.digest(offered), tokens.digest(expected)):
            return Person(hook.person)
    raise HttpError(401, "This needs the webhook's secret, as a bearer token or in X-Hub-Signature-256.")


def filled(template: str, body: str) -> str:
    """Each value goes in as JSON, so that it cannot pass for part of the template."""
    parsed = cache(lambda: json.loads(body))

    def value(match: re.Match[str]) -> str:
        try:
            found: Any = parsed() if match[1] else body
            for key in match[1].split(".")[1:]:
                found = found[int(key) if isinstance(found, list) else key]
            return json.dumps(found, ensure_ascii=False)
        except (ValueError, LookupError, TypeError, RecursionError):
            raise HttpError(400, f"The template needs a JSON body that has {match[1][1:]}.") from None

    return _PLACEHOLDER.sub(value, template)


async def _destination(rt: Runtime, hook: WebhookSettings) -> tuple[Place, bool]:
    """Where the task runs, and whether that is the person's own DM."""
    platform = hook.person.partition(":")[0]
    named = Place.parse(hook.conversation) if hook.conversation else None
    if named and named.platform not in rt.channels:
        raise HttpError(503, f"This webhook's conversation is on {named.platform}, which is not set up.")
    if named and named.platform != platform:
        return named, False
    if not named and (hook.person == TERMINAL or platform not in rt.channels):
        return place_of(hook.person), True
    try:
        direct = await rt.channels[platform].direct(hook.person)
    except PlatformRefused as error:
        if named:
            return named, False
        raise HttpError(503, rt.redact(f"Cannot reach {hook.person}: {error}")) from None
    return named or direct, (named or direct).room == direct.room


async def _body(request: web.Request) -> str:
    """Unless told otherwise, GitHub wraps its JSON in a form."""
    body = (await read(request)).decode(errors="replace")
    if "X-GitHub-Event" in request.headers and request.content_type == "application/x-www-form-urlencoded":
        return parse_qs(body).get("payload", [body])[0]
    return body


async def call_webhook(visit: WebRequest) -> Accepted | web.Response:
    """Start a task from a webhook's template. The token is that webhook's secret."""
    rt, request, name = visit.rt, visit.request, visit.request.match_info["name"]
    if request.headers.get("X-GitHub-Event") == "ping":
        return web.Response(status=204)
    hook, body = visit.site.settings.toml.webhooks[name], await _body(request)
    text, source = filled(hook.template, body), f"the webhook {name}"
    await rt.people.refresh()
    place, private = await _destination(rt, hook)
    message = Message(place, secrets.token_hex(8), visit.person, text, private)
    key = request.headers.get("Idempotency-Key") or request.headers.get("X-GitHub-Delivery")

    def begin(tx: Tx) -> str:
        return starting.start(rt, tx, message, alone=True, unattended=True, outside=(source,))

    id = await rt.store.transact(lambda tx: starting.once(tx, source, key, body, lambda: begin(tx)))
    return Accepted(id=id)


ROUTES = [
    Route(
        "POST",
        "/hooks/{name}",
        call_webhook,
        sender,
        status=202,
        takes="*/*",
        gives=Accepted,
        headers=("Idempotency-Key", "X-Hub-Signature-256", "X-GitHub-Delivery", "X-GitHub-Event"),
        others={204: "GitHub's ping, which starts nothing"},
    )
]
