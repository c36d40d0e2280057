"""One IMAP connection. Its client blocks, so it has a thread to itself, which takes calls in turn."""

import asyncio
import logging
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from socket import SHUT_RDWR
from typing import Any, TypeVar

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from .. import PlatformRefused
from .descriptor import Email
from .head import HEAD_BYTES

T = TypeVar("T")

SILENT_SECONDS = 30
MAIL_BYTES = 35_000_000

logging.getLogger("imapclient").setLevel(logging.WARNING)  # or it would log every mail in full


class BadLogin(PlatformRefused):
    pass


class NoFolder(PlatformRefused):
    pass


@dataclass(frozen=True)
class Listing:
    uid: int
    head: bytes  # cut at HEAD_BYTES
    fits: bool  # within MAIL_BYTES
    arrived: float


class Mailbox:
    validity: int  # a uid means something only together with this

    def __init__(self, settings: Email, tls: ssl.SSLContext) -> None:
        self._settings, self._tls = settings, tls
        self._thread = ThreadPoolExecutor(1, "imap")
        self._client: Any = None

    async def open(self) -> None:
        await self._run(self._open)

    def close(self) -> None:
        if self._client:
            with suppress(OSError):
                self._client.socket().shutdown(SHUT_RDWR)  # ends a call that is under way
        self._thread.submit(lambda: self._client and self._client.shutdown())
        self._thread.shutdown(wait=False)

    async def after(self, uid: int) -> list[int]:
        await self._run(self._client.noop)  # lets the server announce new mail
        found = await self._run(self._client.search, ["UID", f"{uid + 1}:*"])
        return sorted(each for each in found if each > uid)  # such a range always takes in the newest

    async def last_before(self, moment: float) -> int:
        """The uid after which comes all that has arrived since then."""
        newest = await self._run(self._client.search, ["UID", "*"])
        # A search knows only days, in a time zone of the server's choosing.
        lately = await self._run(self._client.search, ["SINCE", date.fromtimestamp(moment) - timedelta(2)])
        dates = await self._run(self._client.fetch, lately, ["INTERNALDATE"])
        since = [uid for uid, data in dates.items() if data[b"INTERNALDATE"].timestamp() >= moment]
        return int(min(since) - 1 if since else max(newest, default=0))

    async def listing(self, uid: int) -> Listing | None:
        """None if the mail is gone."""
        data = await self._fetch(uid, f"BODY.PEEK[HEADER]<0.{HEAD_BYTES}>", "RFC822.SIZE", "INTERNALDATE")
        if not (head := data.get(b"BODY[HEADER]<0>")):
            return None
        return Listing(uid, head, data[b"RFC822.SIZE"] <= MAIL_BYTES, data[b"INTERNALDATE"].timestamp())

    async def whole(self, uid: int) -> bytes | None:
        return (await self._fetch(uid, "BODY.PEEK[]")).get(b"BODY[]")

    async def mark_read(self, uid: int) -> None:
        await self._run(self._client.add_flags, [uid], [rb"\Seen"], True)

    async def _fetch(self, uid: int, *items: str) -> dict[bytes, Any]:
        return dict((await self._run(self._client.fetch, [uid], items)).get(uid, {}))

    async def _run(self, call: Callable[..., T], *args: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, call, *args)

    def _open(self) -> None:
        settings, security = self._settings, self._settings.imap_security
        self._client = IMAPClient(
            settings.imap_host,
            settings.imap_port,
            ssl=security == "tls",
            ssl_context=self._tls,
            timeout=SILENT_SECONDS,
        )
        self._client.normalise_times = False
        if security == "starttls":
            self._client.starttls(self._tls)
        self._sign_in()
        if self._client.has_capability("ID"):  # NetEase opens no folder for a program without a name
            with suppress(IMAPClientError):
                self._client.id_({"name": "sayso"})
        try:
            self.validity = self._client.select_folder(settings.folder)[b"UIDVALIDITY"]
        except IMAPClientAbortError:
            raise
        except IMAPClientError as error:
            raise NoFolder(f"Cannot open the folder {settings.folder!r} under [email]: {error}") from None

    def _sign_in(self) -> None:
        host, login = self._settings.imap_host, self._settings.login
        try:  # the LOGIN command takes only ASCII
            (self._client.login if "".join(login).isascii() else self._client.plain_login)(*login)
        except LoginError as error:  # its text is not passed on, as it may hold the password
            if "[UNAVAILABLE]" in str(error) or isinstance(error.__context__, IMAPClientAbortError):
                raise ConnectionError(f"{host} cannot sign anyone in at present") from None
            raise BadLogin(f"{host} refused the username or password under [email].") from None
