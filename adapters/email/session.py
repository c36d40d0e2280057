"""What lives as long as one IMAP connection: mail in from a saved cursor, and replies out."""

import asyncio
import json
import logging
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import lru_cache

from ...runner.channel import Attachment, Inbox, Message, NotSent, Place, Post, Refused
from . import smtp
from .body import Body, passes_on, without_history
from .drawing import draw
from .head import Dropped, Head, digest, our_id, vet
from .imap import Listing, Mailbox
from .settings import ADDRESS, EmailSettings

log = logging.getLogger(__name__)

MAIL_BYTES = 35_000_000
LOOK_BACK_SECONDS = 60  # at the first start: older mail was not written to this bot
MOST_THREADS = 2_000
MOST_ALIKE = 3  # mails from one person in one hour of the clock; more is a machine that does not say so


@asynccontextmanager
async def open_session(settings: EmailSettings, inbox: Inbox) -> AsyncIterator["Session"]:
    tls = await asyncio.to_thread(ssl.create_default_context, cafile=settings.ca_file)
    with closing(Mailbox(settings, tls)) as mailbox:
        await mailbox.open()
        session = Session(settings, tls, mailbox, inbox)
        await session.resume()
        yield session


class Session:
    def __init__(self, settings: EmailSettings, tls: ssl.SSLContext, mailbox: Mailbox, inbox: Inbox) -> None:
        self._settings, self._tls, self._mailbox, self._inbox = settings, tls, mailbox, inbox
        self._cursor = 0  # every mail up to this uid has been dealt with
        # The uid of each thread's newest mail, oldest first. Subjects and addresses stay in the mailbox.
        self._threads: dict[str, int] = {}
        self._alike = lru_cache(1_024)(lambda content, hour: set[str]())

    async def resume(self) -> None:
        saved = await self._inbox.load()
        validity, self._cursor, moment = json.loads(saved.pop("cursor", "null")) or (None, 0, time.time())
        self._threads = {key: int(saved[key]) for key in sorted(saved, key=lambda key: int(saved[key]))}
        if validity != self._mailbox.validity:  # the first start, or the server has numbered its mail afresh
            await self._forget_threads(keep=0)
            await self._advance(await self._mailbox.last_before(moment - LOOK_BACK_SECONDS), moment)

    async def watch(self) -> None:
        while True:
            for uid in await self._mailbox.after(self._cursor):
                if listing := await self._mailbox.listing(uid):
                    try:
                        await self._deliver(uid, listing)
                    except Dropped as reason:
                        log.warning("Left mail %d unanswered: %s", uid, reason)
                    await self._advance(uid, min(listing.arrived, time.time()))
            await asyncio.sleep(self._settings.poll_seconds)

    async def send(self, place: Place, post: Post, key: str) -> str:
        if not ADDRESS.fullmatch(place.chat):
            raise Refused(f"{place.chat!r} is not an email address")
        uid = self._threads.get(_key(place)) if place.thread else None
        try:
            listing = await self._mailbox.listing(uid) if uid else None
        except Exception as error:
            raise NotSent(f"Cannot look up the mail to answer: {error!r}") from None
        settings, answered = self._settings, Head(listing.head) if listing else None
        id = our_id(key, place.thread, settings.domain)
        mail = await asyncio.to_thread(draw, post, settings.address, place.chat, id, answered)
        await smtp.submit(settings, self._tls, place.chat, mail)
        return id

    async def download(self, attachment: Attachment) -> bytes:
        validity, uid, number = map(int, attachment.ref.split("/"))
        raw = await self._mailbox.whole(uid) if validity == self._mailbox.validity else None
        if not raw:
            raise Refused(f"The mail with {attachment.name} is no longer in the mailbox.")
        return await asyncio.to_thread(lambda: Body(raw).files[number][1].data)

    async def _deliver(self, uid: int, listing: Listing) -> None:
        head, sender = await asyncio.to_thread(vet, listing.head, self._settings)
        place = Place("email", sender.id.removeprefix("email:"), head.thread)
        text, attachments = await self._read(uid, listing.size)
        known = self._threads.get(_key(place), uid) != uid
        # Some servers replace our ids, so a reply in a known thread counts too. Other quotes are news to us.
        answers_us = head.answers_us or (head.subject.lower().startswith("re:") and known)
        if answers_us:
            text = without_history(text, self._settings.address)
        elif head.subject:
            text = f"Subject: {head.subject}\n\n{text}".strip()

        content = digest(repr((sender.id, text, [(file.name, file.size) for file in attachments])))
        alike = self._alike(content, time.time() // 3_600)
        if len(alike - {head.id}) == MOST_ALIKE:
            raise Dropped(f"it is the same as {MOST_ALIKE} others this hour")
        alike.add(head.id)

        await self._remember(_key(place), uid)
        forwarded = passes_on(head.subject, text, answers_us)
        await self._inbox.receive(
            Message(place, head.id, sender, text, True, attachments=attachments, forwarded=forwarded)
        )
        await self._mailbox.mark_read(uid)

    async def _read(self, uid: int, size: int) -> tuple[str, tuple[Attachment, ...]]:
        """A mail that cannot be read is delivered as the reason, so that its sender is told."""
        if size > MAIL_BYTES:
            return f"[This mail was not read: it is over the limit of {MAIL_BYTES:,} bytes.]", ()
        if not (raw := await self._mailbox.whole(uid)):
            raise Dropped("it was deleted meanwhile")

        def parse() -> tuple[str, tuple[Attachment, ...]]:
            body = Body(raw)
            return body.text, tuple(
                Attachment(file.name, kind, len(file.data), f"{self._mailbox.validity}/{uid}/{number}")
                for number, (kind, file) in enumerate(body.files)
            )

        try:
            return await asyncio.to_thread(parse)
        except Exception as error:
            return f"[This mail was not read: {str(error)[:200]}.]", ()

    async def _advance(self, uid: int, moment: float) -> None:
        await self._inbox.save("cursor", json.dumps([self._mailbox.validity, uid, moment]))
        self._cursor = uid

    async def _remember(self, thread: str, uid: int) -> None:
        await self._inbox.save(thread, str(uid))
        self._threads.pop(thread, None)
        self._threads[thread] = uid
        await self._forget_threads(keep=MOST_THREADS)

    async def _forget_threads(self, keep: int) -> None:
        while len(self._threads) > keep:
            await self._inbox.save(oldest := next(iter(self._threads)), None)
            del self._threads[oldest]


def _key(place: Place) -> str:
    return f"thread:{digest(str(place))}"
