"""Who is who in the workspace, and what its channels are called."""

import asyncio
import logging
import time

from ...runner.contracts.channel import NotSent, Person, PlatformRefused
from .api import Api, Json
from .recent import Recent

log = logging.getLogger(__name__)

PROFILE_SECONDS = 600
LOOKUP_SECONDS = 2  # a press must be answered within three


class People:
    def __init__(self, api: Api, identity: Json) -> None:
        self._api = api
        self._identity = identity
        self.me: str = identity["user_id"]
        self._profiles: Recent[str, tuple[float, Person]] = Recent(5_000)
        self._channels: Recent[tuple[str, str], tuple[float, str]] = Recent(5_000)
        self._dms: Recent[str, str] = Recent(5_000)

    def is_me(self, event: Json) -> bool:
        return event.get("user") == self.me or event.get("bot_id", "") == self._identity.get("bot_id")

    async def get(self, user: str, tries: int = 1) -> Person:
        """Someone whom Slack will not describe is a guest, until it does."""
        expiry, person = self._profiles.get(user, (0, Person(f"slack:{user}", user, guest=True)))
        if time.monotonic() < expiry:
            return person
        for tries_left in reversed(range(tries)):
            try:
                async with asyncio.timeout(LOOKUP_SECONDS):
                    answer = await self._api.call("users.info", tolerate="user_not_found", user=user)
            except Exception as error:
                if isinstance(error, PlatformRefused) or not tries_left:
                    log.warning("Could not look up slack:%s: %r", user, error)
                    break
                await asyncio.sleep((isinstance(error, NotSent) and error.retry_after) or 0.25)
            else:
                person = self._describe(answer.get("user", {"id": user}))
                self._profiles[user] = time.monotonic() + PROFILE_SECONDS, person
                break
        return person

    async def dm(self, user: str) -> str:
        if user not in self._dms:
            self._dms[user] = (await self._api.call("conversations.open", users=user))["channel"]["id"]
        return self._dms[user]

    async def channel_name(self, channel: str, reader: Person) -> str:
        """Its id, if Slack does not tell or would not show the name to this person."""
        expiry, name = self._channels.get((channel, reader.id), (0, channel))
        if time.monotonic() < expiry:
            return name
        try:
            async with asyncio.timeout(LOOKUP_SECONDS):
                answer = await self._api.call(
                    "conversations.info", tolerate="channel_not_found", channel=channel
                )
                about = answer.get("channel", {})
                hidden = (about.get("is_private") or reader.guest) and not await self._is_in(channel, reader)
        except Exception as error:
            log.warning("Could not look up slack:%s: %r", channel, error)
            return name
        name = channel if hidden else about.get("name", channel)
        self._channels[channel, reader.id] = time.monotonic() + PROFILE_SECONDS, name
        return name

    async def _is_in(self, channel: str, person: Person) -> bool:
        user, types = person.id.removeprefix("slack:"), "public_channel,private_channel"
        pages = self._api.pages("users.conversations", user=user, types=types)
        return channel in [each["id"] async for page in pages for each in page["channels"]]

    def _describe(self, user: Json) -> Person:
        profile = user.get("profile", {})
        organisation = user.get("enterprise_user", {}).get("enterprise_id")
        ours = user.get("team_id") == self._identity["team_id"] or (
            organisation and organisation == self._identity.get("enterprise_id")
        )
        limited = any(map(user.get, ("is_restricted", "is_ultra_restricted", "is_stranger", "deleted")))
        return Person(
            id=f"slack:{user['id']}",
            name=profile.get("display_name") or profile.get("real_name") or user.get("name") or user["id"],
            guest=limited or not ours,
            bot=user.get("is_bot", False) or user["id"] == "USLACKBOT",
            timezone=user.get("tz") or "",
        )
