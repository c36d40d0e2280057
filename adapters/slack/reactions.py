"""Thumbs on the bot's messages."""

import asyncio

from ...runner.contracts.channel import Inbox, Place
from ..thumbs import Thumbs
from .api import Json
from .people import People

REACTION_EVENTS = ("reaction_added", "reaction_removed")
_NAMES = {"+1": True, "thumbsup": True, "-1": False, "thumbsdown": False}


class Reactions:
    def __init__(self, people: People, inbox: Inbox) -> None:
        self._people, self._inbox = people, inbox
        self._thumbs = Thumbs()
        self._in_order = asyncio.Lock()

    async def on_event(self, event: Json) -> None:
        item, user = event["item"], event["user"]
        up = _NAMES.get(event["reaction"].partition("::")[0])  # as in "+1::skin-tone-3"
        if up is None or item["type"] != "message" or event.get("item_user") != self._people.me:
            return
        place = Place("slack", item["channel"])
        liked = self._thumbs.change(f"{place} {item['ts']}", user, up, event["type"] == "reaction_added")
        async with self._in_order:
            await self._inbox.react(place, item["ts"], await self._people.get(user), liked)
