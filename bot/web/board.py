"""The messages of web conversations, in the store, and word of every change."""

import asyncio
import base64
import time
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from ...runner.channel import File, Place, Post
from ...runner.store import Store, Tx
from .shapes import Shown, buttons

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MOST_SHOWN = 200
LONGEST_MARKDOWN = 100_000  # characters; beyond that, text is shown as it is


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # HTML stays text, and no image is drawn, since fetching one would carry its address out unapproved.
    return MarkdownIt("js-default", {"breaks": True}).disable("image")


def html(post: Post) -> str:
    return "" if post.plain or len(post.text) > LONGEST_MARKDOWN else _markdown().render(post.text)


def keep(tx: Tx, place: Place, shown: Shown, file: File | None = None) -> None:
    tx.run(
        "INSERT INTO web_posts (message, conversation, person, at, post, file) VALUES (?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (message) DO UPDATE SET post = excluded.post",
        *(shown.id, str(place), place.chat, time.time(), shown.model_dump_json(exclude_defaults=True)),
        file and base64.b64encode(file.data).decode(),
    )
    tx.signal("web post")


class Board:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def put(self, place: Place, message: str, post: Post | None) -> None:
        if post:
            shown = await asyncio.to_thread(_drawn, message, post)
            return await self._store.transact(lambda tx: keep(tx, place, shown, post.file))

        def remove(tx: Tx) -> None:
            tx.run("DELETE FROM web_posts WHERE message = ?", message)
            tx.signal("web post")

        await self._store.transact(remove)

    async def latest(self, place: Place) -> list[Shown]:
        rows = await self._store.read(
            "SELECT post FROM web_posts WHERE conversation = ? ORDER BY id DESC LIMIT ?",
            *(str(place), MOST_SHOWN),
        )
        return [Shown.model_validate_json(post) for (post,) in reversed(rows)]

    async def file(self, person: str, message: str) -> File | None:
        for post, data in await self._store.read(
            "SELECT post, file FROM web_posts WHERE message = ? AND person = ? AND file IS NOT NULL",
            *(message, person),
        ):
            return File(Shown.model_validate_json(post).file, base64.b64decode(data))
        return None


def _drawn(message: str, post: Post) -> Shown:
    return Shown(
        id=message,
        text=post.text,
        html=html(post),
        title=post.title,
        verbatim=post.verbatim,
        notes=post.notes,
        buttons=buttons(post),
        file=post.file.name if post.file else "",
        task=post.task,
    )


class Changes:
    def __init__(self, store: Store) -> None:
        self.count = 0
        self._awaited: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        for topic in ("event", "web post"):
            store.listen(topic, self._happened)

    def next(self, task: str = "") -> asyncio.Event:
        """Set at the next change to a task, or to anything. Take it before reading, so as to miss none."""
        return self._awaited.setdefault(task, asyncio.Event())

    def _happened(self, task: str) -> None:
        self.count += 1
        for key in (task, ""):
            if event := self._awaited.pop(key, None):
                event.set()


async def within(seconds: float, change: asyncio.Event) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await change.wait()
