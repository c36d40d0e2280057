"""What a chat client needs besides tasks: messages, files, buttons and commands."""

from urllib.parse import quote

from aiohttp import web

from ...adapters.http import NAME, place_of
from ...runner.channel import Form, Press
from . import board
from .routes import Refusal, Route, Visit
from .shapes import Answer, Pressed, Shown, Typed


async def messages(visit: Visit) -> list[Shown]:
    """The latest messages in one of the caller's web conversations. Without a name: those sent to them."""
    place = place_of(visit.person.id, visit.request.query.get("conversation", ""))
    return await visit.site.board.latest(place)


async def download(visit: Visit) -> web.Response:
    """The file in one of the caller's messages."""
    file = await visit.site.board.file(visit.person.id, visit.id)
    if not file:
        raise Refusal(404, "You have no such file.")
    disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
    return web.Response(
        body=file.data, content_type="application/octet-stream", headers={"Content-Disposition": disposition}
    )


async def press(visit: Visit) -> Answer:
    """Press a message's button."""
    pressed = await visit.body(Pressed)
    said = await visit.site.runner.connections[NAME].press(Press(visit.person, pressed.button, pressed.text))
    if isinstance(said, Form):
        raise Refusal.for_want_of(said)
    return Answer(text=said)


async def command(visit: Visit) -> Answer:
    """Use any command that the caller could use in chat."""
    typed = await visit.body(Typed)
    post = await visit.command(typed.text, typed.conversation or "")
    text = "\n".join(filter(None, [post.title, post.text, post.verbatim]))
    return Answer(
        text=text, html=board.html(post) if text == post.text else "", notes=post.notes, rows=post.data
    )


ROUTES = [
    Route("GET", "/api/messages", messages, list[Shown], parameters={"conversation": "query"}),
    Route("GET", "/api/files/{id}", download, "application/octet-stream"),
    Route("POST", "/api/presses", press, Answer, Pressed),
    Route("POST", "/api/commands", command, Answer, Typed),
]
