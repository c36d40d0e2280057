"""Email as a `Channel`. A chat is one person's address, so no header can lead into another's history."""

from functools import lru_cache
from typing import TYPE_CHECKING

from aiolimiter import AsyncLimiter

from ...runner.contracts.channel import (
    Attachment,
    CannotTell,
    Inbox,
    Message,
    NotSent,
    Place,
    PlatformRefused,
    Post,
)
from .settings import EmailSettings

if TYPE_CHECKING:
    from .session import Session

MAILS_A_MINUTE = 10  # to one person
UNSENT = "unsent"  # the id of a progress post, which is never mailed


class EmailChannel:
    name = "email"
    has_buttons = False

    def __init__(self, settings: EmailSettings) -> None:
        self._settings = settings
        self._session: Session | None = None
        self._limiter = lru_cache(4_096)(lambda address: AsyncLimiter(MAILS_A_MINUTE, 60))

    @property
    def _live(self) -> "Session":
        if self._session is None:
            raise NotSent("Not connected to the mail server")
        return self._session

    async def listen(self, inbox: Inbox) -> None:
        from .session import open_session  # a bot without email never loads the mail libraries

        try:
            async with open_session(self._settings, inbox) as self._session:
                inbox.connected()
                await self._session.watch()
        finally:
            self._session = None

    def split(self, post: Post) -> list[Post]:
        return [post]

    async def pace(self, place: Place) -> None:
        """`send` keeps the pace instead: progress posts come through here too, and must not count."""

    async def send(self, place: Place, part: Post, key: str) -> str:
        if part.is_progress:
            return UNSENT
        limiter = self._limiter(place.chat)
        if not limiter.has_capacity():
            raise NotSent("Too many mails to one person", 60 / MAILS_A_MINUTE)
        await limiter.acquire()
        return await self._live.send(place, part, key)

    async def find(self, place: Place, part: Post, key: str, since: float) -> str | None:
        if part.is_progress:
            return None
        raise CannotTell("SMTP keeps no record of what it accepted")

    async def edit(self, place: Place, message: str, part: Post | None) -> None:
        """A refusal has the runner send the post anew, so an answer gets the guarantees of any send."""
        redrawn_card = part and part.title and message != UNSENT
        if part and not part.is_progress and not redrawn_card:
            raise PlatformRefused("A mail cannot be changed")

    async def acknowledge(self, message: Message) -> None:
        """Email has no sign of life short of another mail."""

    async def direct(self, person: str) -> Place:
        return Place(self.name, person.removeprefix("email:"))

    async def members(self, group: str) -> set[str]:
        raise PlatformRefused("Email has no groups")

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        if attachment.size > limit:
            raise PlatformRefused(f"{attachment.name} is larger than {limit:,} bytes.")
        return await self._live.download(attachment)
