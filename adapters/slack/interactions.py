"""Slash commands, button presses and forms, each answered to its sender alone."""

import asyncio
import json
from dataclasses import asdict, dataclass, replace

from ...runner.contracts.channel import (
    Command,
    Form,
    Inbox,
    NotAccepted,
    NotSent,
    Place,
    PlatformRefused,
    Post,
    Press,
)
from .api import Api, Json
from .drawing import draw, modal, split
from .files import Files
from .people import People
from .reading import command_text


@dataclass(frozen=True)
class Origin:
    """Where someone used a command or a button. A form carries it along."""

    chat: str
    thread: str | None
    response_url: str


class Interactions:
    def __init__(self, api: Api, people: People, files: Files, inbox: Inbox) -> None:
        self._api, self._people, self._files, self._inbox = api, people, files, inbox

    async def on_payload(self, body: Json, acknowledgement: asyncio.Future[Json]) -> None:
        """`acknowledgement` is done once Slack has had it. Until then, this may fill it in."""
        if "command" in body:
            await self._command(body)
        elif body["type"] == "block_actions" and (button := body["actions"][0].get("value")):
            await self._press(body, _origin_of_press(body), button)
        elif body["type"] == "view_submission" and "text" in (fields := body["view"]["state"]["values"]):
            await self._submit(body, fields["text"]["text"]["value"] or "", acknowledgement)

    async def _command(self, body: Json) -> None:
        user, chat = body["user_id"], body["channel_id"]
        command = Command(
            place=Place("slack", chat),
            id=body["trigger_id"],
            sender=await self._people.get(user),
            text=command_text(body["text"], self._people.me) or "help",
            # The command also works in a DM between two people.
            private=chat.startswith("D") and chat == await self._people.dm(user),
            discreet=True,
        )
        answer = await self._inbox.command(command)
        if answer and answer.file:  # a file cannot be ephemeral
            await self._files.upload(Place("slack", await self._people.dm(user)), answer.file)
            answer = Post(text=f"{answer.file.name} is in your DM with me.", plain=True)
        if answer:
            await self._whisper(user, Origin(chat, None, body["response_url"]), answer)

    async def _press(self, body: Json, origin: Origin, button: str) -> None:
        answer = await self._inbox.press(Press(await self._people.get(body["user"]["id"]), button))
        await self._answer(body, origin, answer)

    async def _submit(self, body: Json, typed: str, acknowledgement: asyncio.Future[Json]) -> None:
        user, view = body["user"]["id"], body["view"]
        origin = Origin(**json.loads(view["private_metadata"]))
        answer = await self._inbox.press(Press(await self._people.get(user), view["callback_id"], typed))
        if not (typed and isinstance(answer, NotAccepted)):
            await self._answer(body, origin, answer)
        elif acknowledgement.done():  # which closed the form
            await self._whisper(user, origin, Post(f"{answer}\nYou wrote:", verbatim=typed, plain=True))
        else:  # the form stays open, with the reason under its text
            acknowledgement.set_result({"response_action": "errors", "errors": {"text": answer}})

    async def _answer(self, body: Json, origin: Origin, answer: str | Form) -> None:
        if isinstance(answer, Form):
            view = modal(answer, json.dumps(asdict(origin)))
            try:
                await self._api.call("views.open", trigger_id=body["trigger_id"], view=view)
                return
            except (NotSent, PlatformRefused) as error:
                answer = f"The form did not open. Please press again. ({error})"
        if answer:
            await self._whisper(body["user"]["id"], origin, Post(text=answer, plain=True))

    async def _whisper(self, user: str, origin: Origin, post: Post) -> None:
        for part in split(post):
            try:
                await self._api.call(
                    "chat.postEphemeral",
                    channel=origin.chat,
                    thread_ts=origin.thread,
                    user=user,
                    **draw(part),
                )
            except (NotSent, PlatformRefused):
                if not await self._respond(origin.response_url, part):
                    await self._write_to(user, part)

    async def _write_to(self, user: str, part: Post) -> None:
        dm = await self._people.dm(user)
        await self._api.call(
            "chat.postMessage", channel=dm, unfurl_links=False, unfurl_media=False, **draw(part)
        )

    async def _respond(self, url: str, part: Post) -> bool:
        """Reaches chats that the bot is not in, but only five times, in no thread, and without Markdown."""
        body = draw(replace(part, plain=True)) | {"response_type": "ephemeral", "replace_original": False}
        async with self._api.http.post(url, json=body, proxy=self._api.client.proxy) as response:
            return response.ok


def _origin_of_press(body: Json) -> Origin:
    where = body["container"]
    # A message with replies names itself as its thread, though the presser sees it in the chat.
    thread = None if where.get("thread_ts") == where["message_ts"] else where.get("thread_ts")
    return Origin(where["channel_id"], thread, body["response_url"])
