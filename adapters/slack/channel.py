"""The Slack side of the channel contract."""

from functools import lru_cache

import aiohttp
from aiolimiter import AsyncLimiter

from ...runner.contracts.channel import Attachment, CannotTell, Inbox, Message, NotSent, Place, Post
from . import drawing, history
from .api import Api, Rejected, base_url
from .session import Session

SEARCHED_MESSAGES = 3_000


class SlackChannel:
    name = "slack"
    has_buttons = True

    def __init__(self, bot_token: str, app_token: str, api_url: str | None = None) -> None:
        self._bot_token, self._app_token, self._api_url = bot_token, app_token, base_url(api_url)
        self._session: Session | None = None
        # Slack allows a post a second in each chat, in short bursts, and fifty edits a minute.
        self._limiter = lru_cache(4_096)(lambda chat: AsyncLimiter(5, 6))

    @property
    def _live(self) -> Session:
        if self._session is None or not self._session.has_connected:
            raise NotSent("Not connected to Slack")
        return self._session

    async def listen(self, inbox: Inbox) -> None:
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=30, sock_connect=10)) as http:
            self._session = await Session.sign_in(Api(http, self._bot_token, self._api_url), inbox)
            try:
                await self._session.run(self._app_token)
            finally:
                self._session = None

    def split(self, post: Post) -> list[Post]:
        return drawing.split(post)

    async def pace(self, place: Place) -> None:
        await self._limiter(place.chat).acquire()

    async def send(self, place: Place, part: Post, key: str) -> str:
        if part.file:
            return await self._live.files.upload(place, part.file, key)
        posted = await self._live.api.call(
            "chat.postMessage",
            channel=place.chat,
            thread_ts=place.thread or None,
            metadata={"event_type": "sayso_post", "event_payload": {"key": key}},
            unfurl_links=False,
            unfurl_media=False,
            **drawing.draw(part),
        )
        return str(posted["ts"])

    async def find(self, place: Place, part: Post, key: str, since: float) -> str | None:
        live, searched = self._live, 0
        upload = live.files.uploads.get(key)
        oldest = since - history.CLOCK_SKEW_SECONDS
        try:
            async for message in history.messages(live.api, place.chat, place.thread, oldest):
                if live.people.is_me(message):
                    if message.get("metadata", {}).get("event_payload", {}).get("key") == key:
                        return str(message["ts"])
                    if any(file["id"] == upload for file in message.get("files", ())):
                        return upload
                if (searched := searched + 1) == SEARCHED_MESSAGES:
                    raise CannotTell("Too much has been said since")
        except Rejected as error:
            raise CannotTell(str(error)) from None
        raise CannotTell("It is not in Slack's history, but may yet appear")

    async def edit(self, place: Place, message: str, part: Post | None) -> None:
        call = self._live.api.call
        if part:
            await call("chat.update", channel=place.chat, ts=message, **drawing.draw(part))
        elif message.startswith("F"):
            await call("files.delete", tolerate="file_deleted", file=message)
        else:
            await call("chat.delete", tolerate="message_not_found", channel=place.chat, ts=message)

    async def acknowledge(self, message: Message) -> None:
        await self._live.api.call(
            "reactions.add",
            tolerate="already_reacted",
            channel=message.place.chat,
            timestamp=message.id,
            name="eyes",
        )

    async def direct(self, person: str) -> Place:
        return Place("slack", await self._live.people.dm(person.removeprefix("slack:")))

    async def members(self, group: str) -> set[str]:
        answer = await self._live.api.call(
            "usergroups.users.list", usergroup=group.removeprefix("slack:group:")
        )
        return {f"slack:{user}" for user in answer["users"]}

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        return await self._live.files.download(attachment, limit)
