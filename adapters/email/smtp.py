"""Hands one mail to the SMTP server."""

import logging
import ssl
from contextlib import closing, suppress

from aiosmtplib import SMTP, SMTPException, SMTPResponseException

from .. import NotSent, PlatformRefused
from .descriptor import Email

log = logging.getLogger(__name__)

SILENT_SECONDS = 30
DATA_SECONDS = 600  # as RFC 5321 asks: a server may scan a mail first, and giving up means sending it twice
RETRY_SECONDS = 60
PORTS = {"tls": 465, "starttls": 587, "none": 25}


def client_for(settings: Email, tls: ssl.SSLContext) -> SMTP:
    return SMTP(
        hostname=settings.smtp_host,
        port=settings.smtp_port or PORTS[settings.smtp_security],
        use_tls=settings.smtp_security == "tls",
        start_tls=settings.smtp_security == "starttls",
        tls_context=tls,
        local_hostname=settings.domain,
        timeout=SILENT_SECONDS,
    )


async def sign_in(client: SMTP, settings: Email) -> None:
    await client.connect()
    await client.ehlo()
    if client.supports_extension("auth"):
        await client.login(*settings.login)


async def submit(settings: Email, tls: ssl.SSLContext, to: str, mail: bytes) -> None:
    with closing(client_for(settings, tls)) as client:
        try:
            await sign_in(client, settings)
        except (SMTPException, OSError) as error:  # the mail can wait for a new password, too
            log.warning("Cannot sign in to %s, so mail waits: %s", settings.smtp_host, error)
            raise NotSent(f"Cannot sign in to {settings.smtp_host}: {error}", RETRY_SECONDS) from None
        try:
            await _address(client, settings.address, to)
            await client.data(mail, timeout=DATA_SECONDS)
        except SMTPResponseException as error:
            raise _outcome(error) from None
        with suppress(SMTPException, OSError):
            await client.quit(timeout=2)


async def _address(client: SMTP, sender: str, to: str) -> None:
    try:
        await client.mail(sender)
        await client.rcpt(to)
    except OSError as error:  # before its data, no mail can have been accepted
        raise NotSent(f"The SMTP connection broke: {error}") from None


def _outcome(error: SMTPResponseException) -> Exception:
    answer = f"The SMTP server answered {error.code} {error.message}"
    return {4: NotSent(answer, RETRY_SECONDS), 5: PlatformRefused(answer)}.get(error.code // 100, error)
