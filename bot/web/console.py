"""The console's own routes. They ship with its scripts, and may change in any release."""

import asyncio
import secrets
from dataclasses import asdict, replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from zoneinfo import available_timezones

from aiohttp import web
from pydantic import Base64Bytes

from ...runner.contracts.channel import Attachment, File, Form, Message, Post, Press
from ...runner.service import CardView, Idempotency
from ..commands.table import TABLE
from . import approvals, board, oversight
from .changes import within
from .routes import LARGEST_BODY, HttpError, Route, WebRequest, owners
from .shapes import Body, moment

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LONGEST_MARKDOWN = 100_000  # characters; beyond that, text is shown as it is
MOST_SHOWN = 200  # messages
LONGEST_WAIT = 10  # seconds

Json = dict[str, Any]


class Upload(Body):
    name: str
    media_type: str
    data: Base64Bytes


class Typed(Body):
    text: str
    timezone: str = ""  # the browser's


class Said(Typed):
    files: tuple[Upload, ...] = ()


class Pressed(Body):
    button: str
    card: str = ""
    text: str | None = None  # what was typed into the button's form


_zones = cache(available_timezones)


async def _in_zone(visit: WebRequest, typed: Typed) -> WebRequest:
    """Take the browser's time zone as the person's, like the one in a platform's profile."""
    if not typed.timezone or typed.timezone not in await asyncio.to_thread(_zones):
        return visit
    return replace(visit, person=replace(visit.person, timezone=typed.timezone))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    from ...adapters.markdown import cjk_emphasis

    # HTML stays text, and no image is drawn, since fetching one would carry its address out unapproved.
    return MarkdownIt("js-default", {"breaks": True}).disable("image").use(cjk_emphasis)


@lru_cache(MOST_SHOWN * 2)  # an open chat asks for all its messages at each change
def _html(text: str) -> str:
    return str(_markdown().render(text))


def _drawn(post: Post) -> Json:
    literal = post.plain or not post.text or len(post.text) > LONGEST_MARKDOWN
    return asdict(post) | {"html": "" if literal else _html(post.text), "file": post.file and post.file.name}


def _card(view: CardView) -> Json:
    post, opened = view.post, view.card.opened
    return {
        "id": post.card,
        "task": None if view.task.asked.is_knock else post.task,  # a stranger has none to show
        "title": post.title,
        "body": post.verbatim,
        "notes": post.notes,
        "created": moment(opened.at),
        "expires": moment(opened.expires),
        "buttons": post.buttons if view.theirs else (),
    }


async def overview(visit: WebRequest) -> Json:
    """What every page shows."""
    person = visit.person
    waiting, task = await visit.runner.cards.pending(person), visit.request.query.get("task")
    shown = [each for each in waiting if each.task.root == task] if task else waiting[visit.page.span]
    return visit.page.among(len(waiting)) | {
        "person": person.id,
        "owner": visit.runner.people.is_owner(person),
        "admitted": visit.runner.people.admits(person),
        "paused": await visit.runner.monitoring.paused(),
        "attachment_bytes": visit.site.settings.toml.limits.attachment_bytes,
        "commands": list(TABLE),
        "cards": [_card(each) for each in shown],
    }


async def changes(visit: WebRequest) -> Json:
    """Wait a while for the count of changes to differ from `seen`."""
    changes = visit.site.changes
    if visit.request.query.get("seen") == str(changes.count):
        await within(LONGEST_WAIT, changes.next())
    return {"count": changes.count}


async def messages(visit: WebRequest) -> list[Json]:
    latest = await visit.runner.web.board.latest(board.place_of(visit.person.id), MOST_SHOWN)
    return await asyncio.to_thread(
        lambda: [_drawn(kept.post) | {"id": id, "mine": kept.mine} for id, kept in latest.items()]
    )


async def say(visit: WebRequest) -> Json:
    """A message in the caller's DM. As on a platform, it joins a task of theirs that is running there."""
    said = await visit.body(Said, LARGEST_BODY + visit.site.settings.toml.limits.attachment_bytes * 4 // 3)
    person = (await _in_zone(visit, said)).person
    place, id = board.place_of(person.id), secrets.token_hex(8)
    files = {f"{id}-{number}": upload for number, upload in enumerate(said.files)}
    attachments = tuple(Attachment(f.name, f.media_type, len(f.data), ref) for ref, f in files.items())
    message = Message(place, id, person, said.text, private=True, attachments=attachments)
    shown = {ref: Post(file=File(upload.name, upload.data)) for ref, upload in files.items()}
    if said.text.strip():
        shown[id] = Post(said.text, plain=True)
    once = Idempotency(person.id, visit.request.headers.get("Idempotency-Key"), said.text)
    task, _ = await visit.runner.web.start(message, once, shown)
    return {"task": task}


async def download(visit: WebRequest) -> web.Response:
    data = await visit.runner.web.board.file(visit.id, visit.person.id)
    if data is None:
        raise HttpError(404, "You have no such file.")
    return web.Response(body=data, content_type="application/octet-stream")


async def press(visit: WebRequest) -> Json:
    """A card's refusal is an error here, so that the page keeps what was typed."""
    pressed = await visit.body(Pressed)
    if pressed.card:
        said = await approvals.decide(visit, pressed.card, pressed.button.partition(":")[0], pressed.text)
    else:
        inbox = visit.runner.connections[board.PLATFORM]
        said = await inbox.press(Press(visit.person, pressed.button, pressed.text))
    return {"form": said} if isinstance(said, Form) else {"text": said}


async def command(visit: WebRequest) -> Json:
    typed = await visit.body(Typed)
    post = await (await _in_zone(visit, typed)).command(typed.text)
    return _drawn(post) | {"rows": post.data} | (post.paging or {})


async def audit(visit: WebRequest) -> Json:
    rows, total = await oversight.audit_rows(visit, visit.page.span)
    return visit.page.among(total) | {
        "rows": [dict(zip(oversight.COLUMNS, row, strict=True)) for row in rows]
    }


ROUTES = [
    Route("GET", "/console/overview", overview),
    Route("GET", "/console/changes", changes),
    Route("GET", "/console/messages", messages),
    Route("POST", "/console/messages", say),
    Route("GET", "/console/files/{id}", download),
    Route("POST", "/console/presses", press),
    Route("POST", "/console/commands", command),
    Route("GET", "/console/audit", audit, owners),
]
