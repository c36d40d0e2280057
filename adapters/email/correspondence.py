"""What lives as long as one IMAP connection: mail in from a saved cursor, and replies out."""

import asyncio
import json
import logging
import ssl
import time
from functools import lru_cache

from .. import Attachment, Inbox, Message, NotSent, Place, PlatformRefused, Post
from . import smtp
from .body import Body
from .descriptor import ADDRESS, Email
from .drawing import draw, size
from .head import Dropped, Head, digest, our_id
from .imap import MAIL_BYTES, Listing, Mailbox
from .proof import prove
from .quotes import is_reply, passes_on, without_history
from .signatures import NoAnswer

log = logging.getLogger(__name__)

LOOK_BACK_SECONDS = 60  # at the first start: older mail was not written to this bot
MOST_THREADS = 2_000
MOST_ALIKE = 3  # mails from one person in one hour of the clock; more is a machine that does not say so
TOO_ALIKE = (
    f"[This mail was not read: it says the same as {MOST_ALIKE} others this hour, as automatic replies do. "
    "Tell the sender to write again in other words, since more of the same will get no answer.]"
)
WAIT_DAYS = 5  # for DNS to answer, as long as mail servers keep trying
LONGEST_PAUSE = 900  # seconds between tries


class Correspondence:
    def __init__(self, settings: Email, tls: ssl.SSLContext, mailbox: Mailbox, inbox: Inbox) -> None:
        self._settings, self._tls, self._mailbox, self._inbox = settings, tls, mailbox, inbox
        self._cursor = 0  # every mail up to this uid has been dealt with
        # The uid of each thread's newest mail, oldest first. Subjects and addresses stay in the mailbox.
        self._threads: dict[str, int] = {}
        self._alike = lru_cache(1_024)(lambda content, hour: list[str]())
        # Mail behind the cursor that waits for DNS: when each arrived, and when it was first tried.
        self._waiting: dict[int, tuple[float, float]] = {}
        self._next_try: dict[int, float] = {}

    async def resume(self) -> None:
        saved = await self._inbox.load()
        validity, self._cursor, moment = json.loads(saved.pop("cursor", "null")) or (None, 0, time.time())
        self._waiting = {
            uid: (arrived, since) for uid, (arrived, since) in json.loads(saved.pop("waiting", "[]"))
        }
        self._threads = {key: int(saved[key]) for key in sorted(saved, key=lambda key: int(saved[key]))}
        if validity != self._mailbox.validity:  # the first start, or the server has numbered its mail afresh
            moment = min([moment, *(arrived for arrived, _ in self._waiting.values())])
            await self._forget_threads(keep=0)
            await self._advance(await self._mailbox.last_before(moment - LOOK_BACK_SECONDS), moment)
            await self._set_waiting({})

    async def watch(self) -> None:
        while True:
            # One in each round, so that however many wait, new mail does not.
            due = min(self._waiting, key=lambda uid: self._next_try.get(uid, 0), default=None)
            if due and self._next_try.get(due, 0) <= time.time():
                await self._take(due)
            for uid in await self._mailbox.after(self._cursor):
                if listing := await self._take(uid):
                    await self._advance(uid, min(listing.arrived, time.time()))
            await asyncio.sleep(self._settings.poll_seconds)

    async def send(self, place: Place, post: Post, key: str) -> str:
        if not ADDRESS.fullmatch(place.chat):
            raise PlatformRefused(f"{place.chat!r} is not an email address")
        uid = self._threads.get(_key(place)) if place.thread else None
        try:
            listing = await self._mailbox.listing(uid) if uid else None
        except Exception as error:
            raise NotSent(f"Cannot look up the mail to answer: {error!r}") from None
        settings, answered = self._settings, Head(listing.head) if listing else None
        id = our_id(key, place.thread, size(post), settings.domain)
        mail = await asyncio.to_thread(draw, post, settings.address, place.chat, id, answered)
        await smtp.submit(settings, self._tls, place.chat, mail)
        return id

    async def download(self, attachment: Attachment) -> bytes:
        validity, uid, number = map(int, attachment.ref.split("/"))
        raw = await self._mailbox.whole(uid) if validity == self._mailbox.validity else None
        if not raw:
            raise PlatformRefused(f"The mail with {attachment.name} is no longer in the mailbox.")
        return await asyncio.to_thread(lambda: Body(raw).files[number][1].data)

    async def _take(self, uid: int) -> Listing | None:
        """Delivers a mail, drops it or lets it wait. None if it is gone."""
        if listing := await self._mailbox.listing(uid):
            try:
                await self._deliver(listing)
            except Dropped as reason:
                log.warning("Left mail %d unanswered: %s", uid, reason)
            except NoAnswer as reason:
                if uid not in self._waiting:
                    log.warning("Mail %d waits, and will be tried again: %s", uid, reason)
                    await self._set_waiting(self._waiting | {uid: (listing.arrived, time.time())})
                if (waited := time.time() - self._waiting[uid][1]) < WAIT_DAYS * 86_400:
                    self._next_try[uid] = time.time() + min(waited / 2, LONGEST_PAUSE)
                    return listing
                log.warning("Left mail %d unanswered: for %d days, %s", uid, WAIT_DAYS, reason)
        if uid in self._waiting:
            self._next_try.pop(uid, None)
            await self._set_waiting({each: times for each, times in self._waiting.items() if each != uid})
        return listing

    async def _deliver(self, listing: Listing) -> None:
        proven = await prove(listing, self._mailbox, self._settings)
        uid, head, sender, bot = listing.uid, proven.head, proven.sender, self._settings.address
        place = Place("email", sender.id.removeprefix("email:"), head.thread)
        text, attachments = await self._read(listing)
        known = self._threads.get(_key(place), uid) != uid
        # Some servers replace our ids, so a reply in a known thread counts too. Other quotes are news to us.
        answers_us = head.answers_us or (is_reply(head.subject) and known)
        if answers_us:
            text = await asyncio.to_thread(without_history, text, bot, head.answered_size)
        forwarded = await asyncio.to_thread(passes_on, head.subject, text, bot if answers_us else None)
        if head.subject and not (answers_us and is_reply(head.subject)):
            text = f"Subject: {head.subject}\n\n{text}".strip()

        content = digest(repr((sender.id, text, [(file.name, file.size) for file in attachments])))
        alike = self._alike(content, time.time() // 3_600)
        if head.id not in alike:
            if len(alike) > MOST_ALIKE:
                raise Dropped(f"it is the same as {len(alike)} others this hour")
            alike.append(head.id)
        if alike.index(head.id) == MOST_ALIKE:
            text, attachments = TOO_ALIKE, ()

        await self._remember(_key(place), uid)
        forwarded |= not proven.meant_for_us
        await self._inbox.receive(
            Message(place, head.id, sender, text, True, attachments=attachments, forwarded=forwarded)
        )
        await self._mailbox.mark_read(uid)

    async def _read(self, listing: Listing) -> tuple[str, tuple[Attachment, ...]]:
        """A mail that cannot be read is delivered as the reason, so that its sender is told."""
        uid = listing.uid
        if not listing.fits:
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

    async def _set_waiting(self, waiting: dict[int, tuple[float, float]]) -> None:
        await self._inbox.save("waiting", json.dumps(list(waiting.items())) if waiting else None)
        self._waiting = waiting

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
