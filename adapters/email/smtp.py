"""Hands one mail to the SMTP server."""

import ssl
from contextlib import closing, suppress

from aiosmtplib import SMTP, SMTPException, SMTPRecipientsRefused, SMTPResponseException

from ...runner.channel import NotSent, Refused
from .settings import EmailSettings

SILENT_SECONDS = 30
RETRY_SECONDS = 60
PORTS = {"tls": 465, "starttls": 587, "none": 25}


async def submit(settings: EmailSettings, tls: ssl.SSLContext, to: str, mail: bytes) -> None:
    client = SMTP(
        hostname=settings.smtp_host,
        port=settings.smtp_port or PORTS[settings.smtp_security],
        use_tls=settings.smtp_security == "tls",
        start_tls=settings.smtp_security == "starttls",
        tls_context=tls,
        local_hostname=settings.domain,
        timeout=SILENT_SECONDS,
    )
    with closing(client):
        try:
            await client.connect()
            await client.ehlo()
            if client.supports_extension("auth"):
                await client.login(*settings.login)
        except (SMTPException, OSError) as error:  # the mail can wait for a new password, too
            raise NotSent(f"Cannot sign in to {settings.smtp_host}: {error}") from None
        try:
            await client.sendmail(settings.address, [to], mail)
        except SMTPRecipientsRefused as error:
            raise _outcome(error.recipients[0]) from None
        except SMTPResponseException as error:
            raise _outcome(error) from None
        with suppress(SMTPException, OSError):
            await client.quit(timeout=2)


def _outcome(error: SMTPResponseException) -> Exception:
    answer = f"The SMTP server answered {error.code} {error.message}"
    return {4: NotSent(answer, RETRY_SECONDS), 5: Refused(answer)}.get(error.code // 100, error)
