"""One call of `listen`: keeps a connection up, and routes each payload to the part that deals with it."""

import asyncio
import logging
import time

from aiolimiter import AsyncLimiter

from ...runner.contracts.channel import Inbox, PlatformRefused
from .api import Api, Json, Rejected
from .connection import connect
from .delivery import Delivery
from .files import Files
from .history import CLOCK_SKEW_SECONDS
from .interactions import Interactions
from .people import People
from .reactions import REACTION_EVENTS, Reactions

log = logging.getLogger(__name__)

ACK_SECONDS = 2.5  # at three, Slack tells the person that the app failed


class Session:
    def __init__(self, api: Api, people: People, inbox: Inbox, saved: dict[str, str]) -> None:
        self.api, self.people, self._inbox = api, people, inbox
        self.has_connected = False  # until then it may end at any moment, and cut a send off
        self.files = Files(api, inbox, saved)
        self._delivery = Delivery(api, people, inbox, saved)
        self._interactions = Interactions(api, people, self.files, inbox)
        self._reactions = Reactions(people, inbox)
        self._acting: set[asyncio.Task[bool]] = set()

    @classmethod
    async def sign_in(cls, api: Api, inbox: Inbox) -> "Session":
        try:
            people = People(api, await api.call("auth.test"))
        except Rejected as error:
            raise PlatformRefused(f"{error}. SLACK_BOT_TOKEN must be the app's bot token.") from None
        saved = await inbox.load()
        if "since" not in saved:  # what was said before the first start was not said to this bot
            saved["since"] = str(time.time() - CLOCK_SKEW_SECONDS)
            await inbox.save("since", saved["since"])
        return cls(api, people, inbox, saved)

    async def run(self, app_token: str) -> None:
        connections = AsyncLimiter(5, 10)  # Slack opens fifty a minute
        refreshed = False
        try:
            while True:
                await connections.acquire()
                refreshed = await self._serve(app_token, after_an_outage=not refreshed)
        finally:
            await _cancel(*self._acting)

    async def _serve(self, app_token: str, after_an_outage: bool) -> bool:
        """Deliver for as long as one connection lasts. Returns whether Slack ended it only to replace it."""
        self._delivery.fall_behind()
        async with connect(self.api, app_token, self._handle) as connection:
            self.has_connected = True
            self._inbox.connected()
            ended = asyncio.create_task(connection.ended())
            catching_up = asyncio.create_task(self._delivery.catch_up(after_an_outage))
            try:
                await asyncio.wait([ended, catching_up], return_when=asyncio.FIRST_COMPLETED)
                if catching_up.done():
                    catching_up.result()
                await ended
            finally:
                await _cancel(ended, catching_up)
        if not connection.refreshed:
            self._inbox.disconnected("The connection to Slack closed")
        return connection.refreshed

    async def _handle(self, body: Json) -> Json | None:
        """A payload's acknowledgement, if it earns one. An interaction's may go before it is dealt with."""
        answer: asyncio.Future[Json] = asyncio.Future()
        task = asyncio.create_task(self._act(body, answer))
        self._acting.add(task)
        task.add_done_callback(self._acting.discard)
        await asyncio.wait([task], timeout=None if "event" in body else ACK_SECONDS)
        if not answer.done():
            answer.set_result({})
        failed = task.done() and (task.cancelled() or not task.result())
        return None if failed else answer.result()

    async def _act(self, body: Json, acknowledgement: asyncio.Future[Json]) -> bool:
        try:
            if "event" not in body:
                await self._interactions.on_payload(body, acknowledgement)
            elif body["event"]["type"] in REACTION_EVENTS:
                await self._reactions.on_event(body["event"])
            else:
                await self._delivery.on_event(body["event"])
        except Exception:
            log.exception("Could not act on a payload from Slack")
            return False
        return True


async def _cancel(*tasks: asyncio.Task[object]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
