"""The Slack side of the channel contract."""

import asyncio
import logging
import time
from dataclasses import dataclass, field

import aiohttp
from aiolimiter import AsyncLimiter

from ...runner.channel import Attachment, CannotTell, Inbox, Message, NotSent, Place, Post, Refused
from . import drawing
from .api import Api, Json, Rejected
from .connection import connect
from .delivery import Delivery
from .files import Files
from .interactions import Interactions
from .people import People
from .reactions import EVENTS, Reactions
from .recent import Recent

log = logging.getLogger(__name__)

CLOCK_SKEW_SECONDS = 60
ACK_SECONDS = 2.5  # at three, Slack tells the person that the app failed
SEARCHED_MESSAGES = 3_000


@dataclass
class _Session:
    """What lives as long as one call of `listen`."""

    api: Api
    people: People
    files: Files
    delivery: Delivery
    interactions: Interactions
    reactions: Reactions
    tasks: set[asyncio.Task[bool]] = field(default_factory=set)

    async def handle(self, body: Json) -> bool:
        """Whether to acknowledge a payload. Slack never sends an interaction again, so it may go first."""
        task = asyncio.create_task(self._act(body))
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        await asyncio.wait([task], timeout=None if "event" in body else ACK_SECONDS)
        return not task.done() or (not task.cancelled() and task.result())

    async def _act(self, body: Json) -> bool:
        try:
            if "event" not in body:
                await self.interactions.on_payload(body)
            elif body["event"]["type"] in EVENTS:
                await self.reactions.on_event(body["event"])
            else:
                await self.delivery.on_event(body["event"])
        except Exception:
            log.exception("Could not act on a payload from Slack")
            return False
        return True


class SlackChannel:
    name = "slack"

    def __init__(self, bot_token: str, app_token: str, api_url: str | None = None) -> None:
        self._bot_token, self._app_token = bot_token, app_token
        self._api_url = (api_url or "https://slack.com/api").rstrip("/") + "/"
        self._session: _Session | None = None
        self._paces: Recent[str, AsyncLimiter] = Recent(2_000)

    @property
    def _live(self) -> _Session:
        if self._session is None:
            raise NotSent("Not connected to Slack")
        return self._session

    async def listen(self, inbox: Inbox) -> None:
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=30, sock_connect=10)) as http:
            session = await self._sign_in(Api(http, self._bot_token, self._api_url), inbox)
            try:
                while True:
                    await self._serve(session, inbox)
                    inbox.disconnected("The connection to Slack closed")
            finally:
                self._session = None
                await _end(*session.tasks)

    async def _sign_in(self, api: Api, inbox: Inbox) -> _Session:
        try:
            people = People(api, await api.call("auth.test"))
        except Rejected as error:
            raise Refused(f"{error}. SLACK_BOT_TOKEN must be the app's bot token.") from None
        saved = await inbox.load()
        if "since" not in saved:  # what was said before the first start was not said to this bot
            saved["since"] = str(time.time() - CLOCK_SKEW_SECONDS)
            await inbox.save("since", saved["since"])
        files = Files(api, inbox, saved)
        delivery = Delivery(api, people, inbox, saved)
        interactions = Interactions(api, people, files, inbox)
        return _Session(api, people, files, delivery, interactions, Reactions(people, inbox))

    async def _serve(self, session: _Session, inbox: Inbox) -> None:
        """Deliver for as long as one connection lasts."""
        session.delivery.fall_behind()
        async with connect(session.api, self._app_token, session.handle) as connection:
            self._session = session
            inbox.connected()
            ended = asyncio.create_task(connection.ended())
            catching_up = asyncio.create_task(session.delivery.catch_up())
            try:
                await asyncio.wait([ended, catching_up], return_when=asyncio.FIRST_COMPLETED)
                if catching_up.done():
                    catching_up.result()
                await ended
            finally:
                await _end(ended, catching_up)

    def split(self, post: Post) -> list[Post]:
        return drawing.split(post)

    async def pace(self, place: Place) -> None:
        # Slack allows a post a second in each chat, in short bursts, and fifty edits a minute.
        limiter = self._paces[place.chat] = self._paces.get(place.chat) or AsyncLimiter(5, 6)
        await limiter.acquire()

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
        if part.file and not upload:
            return None
        oldest = max(since - CLOCK_SKEW_SECONDS, 0)
        try:
            async for message in live.api.messages(
                place.chat, place.thread, oldest, include_all_metadata=True
            ):
                if live.people.is_me(message):
                    if message.get("metadata", {}).get("event_payload", {}).get("key") == key:
                        return str(message["ts"])
                    if any(file["id"] == upload for file in message.get("files", ())):
                        return upload
                if (searched := searched + 1) == SEARCHED_MESSAGES:
                    raise CannotTell("Too much has been said since")
        except Rejected as error:
            raise CannotTell(str(error)) from None
        return None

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


async def _end(*tasks: asyncio.Task[object]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
