"""Checks a mailbox's set-up by signing in to both servers. It sends no mail and marks none as read."""

import asyncio
import ssl
from contextlib import closing

from aiosmtplib import SMTPAuthenticationError, SMTPException
from imapclient.exceptions import IMAPClientError

from ..findings import Finding
from . import smtp
from .head import Dropped, vet
from .imap import BadLogin, Listing, Mailbox, NoFolder
from .settings import EmailSettings

MAILS_TO_SAMPLE = 5


async def check(settings: EmailSettings) -> list[Finding]:
    tls = await asyncio.to_thread(ssl.create_default_context, cafile=settings.ca_file)
    reading, sending = await asyncio.gather(_reading(settings, tls), _sending(settings, tls))
    return [*reading, sending]


async def _reading(settings: EmailSettings, tls: ssl.SSLContext) -> list[Finding]:
    with closing(Mailbox(settings, tls)) as mailbox:
        try:
            await mailbox.open()
            newest = (await mailbox.after(0))[-MAILS_TO_SAMPLE:]
            listings = [await mailbox.listing(uid) for uid in newest]
        except BadLogin:
            return [_bad_login("imap", settings.imap_host)]
        except NoFolder as error:
            fix = "Name a folder that exists, or leave this out to read INBOX."
            return [Finding("email imap", "fault", str(error), "email.folder", fix)]
        except (IMAPClientError, OSError) as error:
            return [_no_connection("imap", settings.imap_host, error)]
    detail = f"Signed in to {settings.imap_host} and opened {settings.folder}."
    return [Finding("email imap", "ok", detail), _senders(settings, list(filter(None, listings)))]


def _senders(settings: EmailSettings, listings: list[Listing]) -> Finding:
    detail = "The folder holds no mail to try the sender check on."
    for listing in listings:
        try:
            vet(listing.head, settings)
        except Dropped as reason:
            detail = f"No recent mail would be answered. For the newest, {reason}."
        else:
            return Finding("email senders", "ok", f"{settings.receiving_server} vouches for recent mail.")
    fix = "Mail the bot from another domain. Use the first word of the topmost Authentication-Results header."
    return Finding("email senders", "warning", detail, "email.receiving_server", fix)


async def _sending(settings: EmailSettings, tls: ssl.SSLContext) -> Finding:
    with closing(smtp.client_for(settings, tls)) as client:
        try:
            await smtp.sign_in(client, settings)
        except SMTPAuthenticationError:
            return _bad_login("smtp", settings.smtp_host)
        except (SMTPException, OSError) as error:
            return _no_connection("smtp", settings.smtp_host, error)
    return Finding("email smtp", "ok", f"Signed in to {settings.smtp_host}.")


def _bad_login(protocol: str, host: str) -> Finding:
    detail = f"{host} refused the username or password."
    fix = f"Check both. Your provider may want an app password, or {protocol.upper()} turned on."
    return Finding(f"email {protocol}", "fault", detail, "email.username, email.password", fix)


def _no_connection(protocol: str, host: str, error: Exception) -> Finding:
    id, detail = f"email {protocol}", f"Cannot connect to {host}: {error}"
    if any(isinstance(each, ssl.SSLCertVerificationError) for each in (error, error.__cause__)):
        fix = "Use the name on the server's certificate. For a private authority, give its certificate."
        return Finding(id, "fault", detail, f"email.{protocol}_host, email.ca_file", fix)
    keys = ", ".join(f"email.{protocol}_{key}" for key in ("host", "port", "security"))
    return Finding(id, "fault", detail, keys, "Check the network, and compare these with your provider's.")
