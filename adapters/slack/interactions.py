"""Slash commands, button presses and forms, each answered to its sender alone."""

import json
from dataclasses import asdict, dataclass

from ...runner.channel import Command, Form, Inbox, NotSent, Place, Post, Press, Refused
from .api import Api, Json
from .drawing import draw, modal, split
from .files import Files
from .people import People
from .reading import readable


@dataclass(frozen=True)
class Origin:
    """Where someone used a command or a button. A form carries it along."""

    chat: str
    thread: str | None
    response_url: str


class Interactions:
    def __init__(self, api: Api, people: People, files: Files, inbox: Inbox) -> None:
        self._api, self._people, self._files, self._inbox = api, people, files, inbox

    async def on_payload(self, body: Json) -> None:
        if "command" in body:
            await self._command(body)
        elif body["type"] == "block_actions" and (button := body["actions"][0].get("value")):
            where = body["container"]
            origin = Origin(where["channel_id"], where.get("thread_ts"), body["response_url"])
            await self._press(body, origin, button, None)
        elif body["type"] == "view_submission" and "text" in (fields := body["view"]["state"]["values"]):
            origin = Origin(**json.loads(body["view"]["private_metadata"]))
            await self._press(
                body, origin, body["view"]["callback_id"], fields["text"]["text"]["value"] or ""
            )

    async def _command(self, body: Json) -> None:
        user, chat = body["user_id"], body["channel_id"]
        command = Command(
            place=Place("slack", chat),
            id=body["trigger_id"],
            sender=await self._people.get(user),
            text=readable(body["text"]) or "help",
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

    async def _press(self, body: Json, origin: Origin, button: str, text: str | None) -> None:
        user = body["user"]["id"]
        answer = await self._inbox.press(Press(await self._people.get(user), button, text))
        if isinstance(answer, Form):
            view = modal(answer, json.dumps(asdict(origin)))
            try:
                await self._api.call("views.open", trigger_id=body["trigger_id"], view=view)
                return
            except (NotSent, Refused) as error:
                answer = f"The form did not open. Please press again. ({error})"
        if answer:
            await self._whisper(user, origin, Post(text=answer, plain=True))

    async def _whisper(self, user: str, origin: Origin, post: Post) -> None:
        for part in split(post):
            drawn = draw(part)
            try:
                await self._api.call(
                    "chat.postEphemeral", channel=origin.chat, thread_ts=origin.thread, user=user, **drawn
                )
            except (NotSent, Refused):
                # This way reaches chats that the bot is not in, but only five times, and no thread.
                body = drawn | {"response_type": "ephemeral", "replace_original": False}
                request = self._api.http.post(origin.response_url, json=body, proxy=self._api.client.proxy)
                async with request as response:
                    if not response.ok:
                        raise Refused(f"Slack refused an answer: HTTP {response.status}") from None
