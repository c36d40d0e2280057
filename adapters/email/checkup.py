"""Checks a mailbox's set-up by signing in to both servers. It sends no mail and marks none as read."""

import asyncio
import ssl
from collections import Counter
from contextlib import closing

from aiosmtplib import SMTPAuthenticationError, SMTPException
from imapclient.exceptions import IMAPClientError

from .. import Finding
from . import smtp
from .descriptor import Email
from .head import Automatic, Dropped, Head
from .imap import BadLogin, Listing, Mailbox, NoFolder
from .proof import prove
from .signatures import NoAnswer
from .verdicts import receiving_server, verdicts

MAILS_TO_SAMPLE = 20


async def check(settings: Email) -> list[Finding]:
    tls = await asyncio.to_thread(ssl.create_default_context, cafile=settings.ca_file)
    reading, sending = await asyncio.gather(_reading(settings, tls), _sending(settings, tls))
    return [*reading, sending]


async def _reading(settings: Email, tls: ssl.SSLContext) -> list[Finding]:
    with closing(Mailbox(settings, tls)) as mailbox:
        try:
            await mailbox.open()
            newest = (await mailbox.after(0))[-MAILS_TO_SAMPLE:]
            listings = [listing for uid in newest if (listing := await mailbox.listing(uid))]
            senders = await _senders(settings, mailbox, listings)
        except BadLogin:
            return [_bad_login("imap", settings.imap_host)]
        except NoFolder as error:
            fix = "Name a folder that exists, or leave this out to read INBOX."
            return [Finding("email imap", "fault", str(error), "email.folder", fix)]
        except (IMAPClientError, OSError) as error:
            return [_no_connection("imap", settings.imap_host, error)]
    detail = f"Signed in to {settings.imap_host} and opened {settings.folder}."
    return [Finding("email imap", "ok", detail), senders, *_unvouched(settings, listings)]


async def _senders(settings: Email, mailbox: Mailbox, listings: list[Listing]) -> Finding:
    async def outcome(listing: Listing) -> str | None:
        try:
            await prove(listing, mailbox, settings)
        except (Dropped, NoAnswer) as reason:
            return None if isinstance(reason, Automatic) else str(reason)
        return "passed"

    causes = Counter(filter(None, await asyncio.gather(*map(outcome, listings))))
    passed = causes.pop("passed", 0)
    if not (tried := passed + causes.total()):
        detail = "The folder holds no recent mail from a person to try the sender check on."
        return Finding("email senders", "warning", detail, "email.folder", "Mail the bot, and check again.")
    detail = f"{passed} of the {tried} newest mails from people passed the sender check."
    if not causes:
        return Finding("email senders", "ok", detail)
    detail += "".join(f" {count} did not, because {cause}." for cause, count in causes.most_common())
    fix = (
        "If those mails are honest, have the sender's domain turn on DKIM. "
        "If your own mail server changes mail as it arrives, name it as receiving_server."
    )
    return Finding("email senders", "warning", detail, "email.receiving_server", fix)


def _unvouched(settings: Email, listings: list[Listing]) -> list[Finding]:
    """A server that was named by hand may not do what is trusted of it."""
    if not settings.receiving_server or not (server := receiving_server(settings)):
        return []
    if not (count := sum(verdicts(Head(listing.head), server) is None for listing in listings)):
        return []
    detail = (
        f"{count} of the {len(listings)} newest mails have no readable verdict on top from "
        f"{settings.receiving_server}. Where that server adds none, a forger can write one."
    )
    fix = "Correct the name, or remove it to have sayso check each mail's signature itself."
    return [Finding("email server", "warning", detail, "email.receiving_server", fix)]


async def _sending(settings: Email, tls: ssl.SSLContext) -> Finding:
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
