"""Web chat and the API as a platform. Posts are kept on a board, where browsers and programs read them."""

import asyncio
from typing import Protocol

from ..runner.channel import Attachment, Inbox, Message, NotSent, Place, Post, Refused

NAME = "web"


def place_of(person: str, conversation: str = "") -> Place:
    """Each web conversation belongs to one person, who may be known from any platform."""
    return Place(NAME, person, conversation)


class Board(Protocol):
    async def put(self, place: Place, message: str, post: Post | None) -> None:
        """Keep or replace a message, or with None remove it."""


class HttpChannel:
    name = NAME

    def __init__(self) -> None:
        self._board: Board | None = None
        self._attached = asyncio.Event()

    def attach(self, board: Board) -> None:
        """Channels are made before the store that the board needs."""
        self._board = board
        self._attached.set()

    async def listen(self, inbox: Inbox) -> None:
        await self._attached.wait()
        inbox.connected()
        await asyncio.Future()

    def split(self, post: Post) -> list[Post]:
        return [post]

    async def pace(self, place: Place) -> None:
        """The board has no rate limit."""

    async def send(self, place: Place, part: Post, key: str) -> str:
        await self.edit(place, key, part)
        return key

    async def find(self, place: Place, part: Post, key: str, since: float) -> str | None:
        """A resend is safe: it replaces the first."""
        return None

    async def edit(self, place: Place, message: str, part: Post | None) -> None:
        if not self._board:
            raise NotSent("the web server has not started")
        await self._board.put(place, message, part)

    async def acknowledge(self, message: Message) -> None:
        """The caller's response is the sign of life."""

    async def direct(self, person: str) -> Place:
        return place_of(person)

    async def members(self, group: str) -> set[str]:
        return set()

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        raise Refused("messages from the web have no attachments")
