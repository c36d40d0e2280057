"""Email as a platform: the `[email]` table of sayso.toml."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, FilePath, SecretStr, StringConstraints, model_validator

from .. import Channel, Finding, Platform

# Narrower than the standard, since an address becomes part of ids and of a folder's name.
ADDRESS = re.compile(r"[\w'+.-]{1,64}@[A-Za-z0-9.-]{1,128}", re.ASCII)
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _address(text: str) -> str:
    if not ADDRESS.fullmatch(text):
        raise ValueError("expected an address such as sayso@example.org")
    return text.lower()


Host = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
Port = Annotated[int, Field(ge=1, le=65_535)]
Security = Literal["tls", "starttls", "none"]


class Email(Platform):
    name = "email"
    in_toml = True

    address: Annotated[str, AfterValidator(_address)]
    password: SecretStr
    username: str = ""  # the address, if empty
    receiving_server: Host | None = None  # as it names itself in Authentication-Results
    member_domains: tuple[Host, ...] = ()  # whom `email:*` admits
    imap_host: Host
    imap_port: Port | None = None
    imap_security: Security = "tls"
    smtp_host: Host
    smtp_port: Port | None = None
    smtp_security: Security = "tls"
    ca_file: FilePath | None = None
    folder: str = "INBOX"
    poll_seconds: Annotated[float, Field(gt=0, le=600)] = 5

    @model_validator(mode="after")
    def _no_password_in_the_clear(self) -> Self:
        for host, security in ((self.imap_host, self.imap_security), (self.smtp_host, self.smtp_security)):
            if security == "none" and host not in LOOPBACK:
                raise ValueError(f'{host} is another machine, so its security must be "tls" or "starttls"')
        return self

    @property
    def domain(self) -> str:
        return self.address.partition("@")[2]

    @property
    def login(self) -> tuple[str, str]:
        return self.username or self.address, self.password.get_secret_value()

    def build(self) -> Channel:
        from .channel import EmailChannel

        return EmailChannel(self)

    async def check(self, named: Sequence[str]) -> list[Finding]:
        from .checkup import check

        return await check(self)
