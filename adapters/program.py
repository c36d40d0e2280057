"""A platform that is only other Python in this process, so no send is limited, split or in doubt."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from ..runner.contracts.channel import Attachment, Inbox, Message, Place, PlatformRefused, Post


class ProgramChannel:
    """Every post passes through `edit`, which gives it to whoever follows the message that it answers."""

    has_buttons = True

    def __init__(self, name: str) -> None:
        self.name = name
        self._followers: dict[str, asyncio.Queue[Post]] = {}

    @contextmanager
    def following(self, message: str) -> Iterator[asyncio.Queue[Post]]:
        self._followers[message] = asyncio.Queue()
        try:
            yield self._followers[message]
        finally:
            del self._followers[message]

    async def listen(self, inbox: Inbox) -> None:
        inbox.connected()
        await asyncio.Future()

    def split(self, post: Post) -> list[Post]:
        return [post]

    async def pace(self, place: Place) -> None:
        pass

    async def send(self, place: Place, part: Post, key: str) -> str:
        await self.edit(place, key, part)
        return key

    async def find(self, place: Place, part: Post, key: str, since: float) -> str | None:
        return None

    async def edit(self, place: Place, message: str, part: Post | None) -> None:
        if part:
            for answered in self._followers.keys() & part.answers:
                self._followers[answered].put_nowait(part)

    async def acknowledge(self, message: Message) -> None:
        pass

    async def direct(self, person: str) -> Place:
        return Place(self.name, person.partition(":")[2])

    async def members(self, group: str) -> set[str]:
        return set()

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        raise PlatformRefused("messages from a program have no attachments")
