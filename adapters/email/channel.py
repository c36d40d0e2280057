"""Email as a `Channel`. A chat is one person's address, so no header can lead into another's history."""

import asyncio
import ssl
from contextlib import closing
from functools import lru_cache

from aiolimiter import AsyncLimiter

from .. import Attachment, CannotTell, Channel, Inbox, NotSent, Place, PlatformRefused, Post
from .correspondence import Correspondence
from .descriptor import Email
from .imap import Mailbox

MAILS_A_MINUTE = 10  # to one person
UNSENT = "unsent"  # the id of a progress post, which is never mailed


class EmailChannel(Channel):
    name, command_prefix = Email.name, Email.command_prefix
    has_buttons = False

    def __init__(self, settings: Email) -> None:
        self._settings = settings
        self._correspondence: Correspondence | None = None
        self._limiter = lru_cache(4_096)(lambda address: AsyncLimiter(MAILS_A_MINUTE, 60))

    @property
    def _live(self) -> Correspondence:
        if self._correspondence is None:
            raise NotSent("Not connected to the mail server")
        return self._correspondence

    async def listen(self, inbox: Inbox) -> None:
        tls = await asyncio.to_thread(ssl.create_default_context, cafile=self._settings.ca_file)
        try:
            with closing(Mailbox(self._settings, tls)) as mailbox:
                await mailbox.open()
                correspondence = Correspondence(self._settings, tls, mailbox, inbox)
                await correspondence.resume()
                self._correspondence = correspondence
                inbox.connected()
                await correspondence.watch()
        finally:
            self._correspondence = None

    async def send(self, place: Place, part: Post, key: str) -> str:
        if part.is_progress:
            return UNSENT
        limiter = self._limiter(place.chat)  # here and not in `pace`, where progress posts would count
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

    async def direct(self, person: str) -> Place:
        return Place(self.name, person.removeprefix("email:"))

    async def members(self, group: str) -> set[str]:
        raise PlatformRefused("Email has no groups")

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        if attachment.size > limit:
            raise PlatformRefused(f"{attachment.name} is larger than {limit:,} bytes.")
        return await self._live.download(attachment)
