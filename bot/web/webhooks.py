"""Tasks that other services start. What they send is outside text, and nobody is there to be asked."""

import hmac
import json
import re
import secrets
from functools import cache
from typing import Any
from urllib.parse import parse_qs

from aiohttp import web

from ...adapters.terminal import OWNER
from ...runner.contracts.channel import Message, Person, Place, PlatformRefused
from ...runner.service import Idempotency, Service
from .board import place_of
from .routes import HttpError, Route, Site, WebRequest, bearer, read, same_secret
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
        if same_secret(offered, expected):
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


async def _destination(runner: Service, hook: WebhookSettings) -> tuple[Place, bool]:
    """Where the task runs, and whether that is the person's own DM."""
    platform, channels = hook.person.partition(":")[0], runner.people.channels
    named = Place.parse(hook.conversation) if hook.conversation else None
    if named and named.platform not in channels:
        raise HttpError(503, f"This webhook's conversation is on {named.platform}, which is not set up.")
    if named and named.platform != platform:
        return named, False
    if not named and (hook.person == OWNER.id or platform not in channels):
        return place_of(hook.person), True
    try:
        direct = await channels[platform].direct(hook.person)
    except PlatformRefused as error:
        if named:
            return named, False
        raise HttpError(503, runner.web.redact(f"Cannot reach {hook.person}: {error}")) from None
    return named or direct, (named or direct).room == direct.room


async def _body(request: web.Request) -> str:
    """Unless told otherwise, GitHub wraps its JSON in a form."""
    body = (await read(request)).decode(errors="replace")
    if "X-GitHub-Event" in request.headers and request.content_type == "application/x-www-form-urlencoded":
        return parse_qs(body).get("payload", [body])[0]
    return body


async def call_webhook(visit: WebRequest) -> Accepted | web.Response:
    """Start a task from a webhook's template. The token is that webhook's secret."""
    request, name = visit.request, visit.request.match_info["name"]
    if request.headers.get("X-GitHub-Event") == "ping":
        return web.Response(status=204)
    hook, body = visit.site.settings.toml.webhooks[name], await _body(request)
    text, source = filled(hook.template, body), f"the webhook {name}"
    place, private = await _destination(visit.runner, hook)
    message = Message(place, secrets.token_hex(8), visit.person, text, private)
    key = request.headers.get("Idempotency-Key") or request.headers.get("X-GitHub-Delivery")
    once = Idempotency(source, key, body)
    id, _ = await visit.runner.web.start(message, once, alone=True, unattended=True, untrusted_from=(source,))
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
