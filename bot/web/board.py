"""The web as a platform. It has nobody else to keep its messages, so they go on a board in the store."""

import asyncio
import base64
import time
from dataclasses import replace

from pydantic import BaseModel, ConfigDict

from ...adapters.program import ProgramChannel
from ...runner.contracts.channel import Attachment, File, Inbox, NotSent, Place, PlatformRefused, Post
from ...runner.store import Store, Tx

PLATFORM = "web"
CHANGED = "web post"  # the store's signal
MOST_SHOWN = 200


def place_of(person: str, conversation: str = "") -> Place:
    """Each web conversation belongs to one person, from any platform. The unnamed one is their DM."""
    return Place(PLATFORM, person, conversation)


class Kept(BaseModel):
    """A message as it is stored. A file's content has a column of its own, which a listing leaves alone."""

    model_config = ConfigDict(defer_build=True)
    post: Post
    mine: bool = False  # the person sent it


def keep(tx: Tx, place: Place, message: str, post: Post, mine: bool = False) -> None:
    kept = Kept(post=replace(post, file=post.file and File(post.file.name, b"")), mine=mine)
    tx.run(
        "INSERT INTO web_posts (message, conversation, person, at, task, card, post, file)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (message) DO UPDATE SET task = excluded.task, post = excluded.post",
        *(message, str(place), place.chat, time.time(), post.task, post.card),
        kept.model_dump_json(exclude_defaults=True),
        post.file and base64.b64encode(post.file.data).decode(),
    )
    tx.signal(CHANGED)


def _read(stored: str) -> Kept:
    try:
        return Kept.model_validate_json(stored)
    except ValueError:
        return Kept(post=Post(notes=("This message is damaged, and cannot be shown.",)))


def _remove(tx: Tx, message: str) -> None:
    tx.run("DELETE FROM web_posts WHERE message = ?", message)
    tx.signal(CHANGED)


class Board:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def put(self, place: Place, message: str, post: Post | None) -> None:
        """Keep or replace a message, or with None remove it."""
        await self._store.transact(
            lambda tx: keep(tx, place, message, post) if post else _remove(tx, message)
        )

    async def latest(self, place: Place) -> dict[str, Kept]:
        """By message, oldest first."""
        rows = await self._store.read(
            "SELECT message, post FROM web_posts WHERE conversation = ? ORDER BY id DESC LIMIT ?",
            *(str(place), MOST_SHOWN),
        )
        return {message: _read(post) for message, post in reversed(rows)}

    async def file(self, message: str, person: str | None = None) -> bytes | None:
        """The content of a message's file. Given a person, only if the message is theirs."""
        rows = await self._store.read(
            "SELECT file FROM web_posts"
            " WHERE message = ? AND person = COALESCE(?, person) AND file IS NOT NULL",
            *(message, person),
        )
        return base64.b64decode(rows[0]["file"]) if rows else None


class WebChannel(ProgramChannel):
    is_local = True

    def __init__(self) -> None:
        super().__init__(PLATFORM)
        self._board: Board | None = None
        self._attached = asyncio.Event()

    def attach(self, board: Board) -> None:
        """Channels are made before the store that the board needs."""
        self._board = board
        self._attached.set()

    @property
    def board(self) -> Board:
        if not self._board:
            raise NotSent("the web server has not started")
        return self._board

    async def listen(self, inbox: Inbox) -> None:
        await self._attached.wait()
        await super().listen(inbox)

    async def edit(self, place: Place, message: str, part: Post | None) -> None:
        await self.board.put(place, message, part)

    async def direct(self, person: str) -> Place:
        return place_of(person)

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        if (data := await self.board.file(attachment.ref)) is None:
            raise PlatformRefused("it is no longer there")
        if len(data) > limit:
            raise PlatformRefused(f"it is over the limit of {limit / 1e6:g} MB")
        return data
