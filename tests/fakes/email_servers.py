"""Mail on loopback: real Dovecot for IMAP and aiosmtpd for SMTP, both behind TLS and a password."""

import asyncio
import grp
import hashlib
import imaplib
import os
import pwd
import shutil
import socket
import ssl
import tempfile
import time
import uuid
from contextlib import AsyncExitStack, suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult

from fakes.email_dns import serving_dns
from fakes.platform import FakePlatform, Shown
from sayso.adapters.email import Email
from sayso.adapters.email.channel import EmailChannel
from sayso.runner.contracts.channel import Place

BOT, PASSWORD, SERVER = "sayso@bot.example", "fake-mail-password", "mx.bot.example"
DOVECOT = shutil.which("dovecot", path=f"{os.defpath}:/usr/sbin")
CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_failure_delay = 0
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
mail_location = maildir:~/mail
mail_fsync = never
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/home
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain}
  }}
  inet_listener imaps {{
    port = {tls}
  }}
}}
"""


def address(number):
    return f"person{number}@example.org"


def letter(person, text, *, files=(), **fields):
    """A mail as the receiving server stores it. `fields` replace its headers, and None leaves one out."""
    headers = {
        "Authentication-Results": f"{SERVER}; dmarc=pass (p=reject) header.from=example.org",
        "From": f"Person {person} <{address(person)}>",
        "To": BOT,
        "Message-Id": f"<{uuid.uuid4().hex}@example.org>",
    } | {name.replace("_", "-").title(): value for name, value in fields.items()}
    body = EmailMessage(policy.SMTP)
    body.set_content(text, subtype=headers.pop("Subtype", "plain"))
    if "Content-Type" in headers:
        del body["Content-Type"]
    for name, media_type, data in files:
        body.add_attachment(data, *media_type.split("/"), filename=name)
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value is not None)
    return head.encode() + body.as_bytes()


def settings(**changes):
    table = {"address": BOT, "password": PASSWORD, "receiving_server": SERVER}
    table |= {"imap_host": "127.0.0.1", "smtp_host": "127.0.0.1", "member_domains": ["example.org"]}
    return Email(**table | changes)


def reserve_port(stack):
    """Bound but not listening: Dovecot can take it by its number, and no other test is given it."""
    holder = stack.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


class FakeEmail(FakePlatform):
    name = "email"

    def __init__(self, rate_limits=True, security="tls", password=PASSWORD):
        super().__init__(rate_limits)
        self.security, self.password = security, password
        self.mails = []  # what the bot sent, parsed
        self.wants_id = False  # as NetEase does; needs security "none"
        self._threads = {}  # the id of a thread's first mail -> the thread
        self._links = set()  # the bot's open IMAP connections

    async def __aenter__(self):
        if not DOVECOT:
            pytest.skip("Dovecot is not installed (Debian: dovecot-imapd)")
        async with AsyncExitStack() as stack:
            # Not pytest's folder, which Dovecot cannot enter once it has given up root.
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayso-mail-")))
            self.dns = await stack.enter_async_context(serving_dns())
            tls = self._certify()
            await self._start_dovecot(stack)
            loop = asyncio.get_running_loop()
            relay = await asyncio.start_server(self._relay, "127.0.0.1", 0)
            implicit = tls if self.security == "tls" else None
            smtp = await loop.create_server(lambda: self._smtp(tls), "127.0.0.1", 0, ssl=implicit)
            for server in (relay, smtp):
                stack.callback(server.close)
            stack.push_async_callback(self.cut)
            self.table = {
                "imap_port": relay.sockets[0].getsockname()[1],
                "smtp_port": smtp.sockets[0].getsockname()[1],
                "imap_security": self.security,
                "smtp_security": self.security,
                "ca_file": str(self.folder / "ca.pem"),
                "poll_seconds": 0.02,
            }
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *error):
        await self._stack.aclose()
        assert not self.violations

    env = property(lambda self: {})
    online = property(lambda self: bool(self._links))

    def channel(self, **changes):
        return EmailChannel(settings(**self.table | changes))

    def person(self, number):
        return f"email:{address(number)}"

    async def say(self, person, text, *, chat=None, place=None, mention=True, files=(), bot=False, **fields):
        assert chat is None, "email has no groups"
        if place:
            fields["references"] = next(
                root for root, thread in self._threads.items() if thread == place.thread
            )
        id = fields.setdefault("message_id", f"<{uuid.uuid4().hex}@example.org>")
        await self.arrive(letter(person, text, files=files, **fields))
        if not place:
            self._threads[id] = hashlib.sha256(id.encode()).hexdigest()[:16]
        return place or Place("email", address(person), self._threads[id])

    async def arrive(self, raw, age=0):
        answer, _ = await self.imap(lambda imap: imap.append("INBOX", None, time.time() - age, raw))
        assert answer == "OK"

    async def imap(self, use):
        """Do something in the bot's mailbox, as its owner might."""
        return await asyncio.to_thread(use, self._owner)

    async def unread(self):
        await self.imap(lambda imap: imap.select())
        _, [found] = await self.imap(lambda imap: imap.search(None, "UNSEEN"))
        return len(found.split())

    async def command(self, person, text, **where):
        raise AssertionError("email has no commands")

    async def press(self, person, shown, label, *, typed=None):
        raise AssertionError("email has no buttons")

    async def cut(self):
        for link in list(self._links):
            link.transport.abort()

    # The servers

    def _certify(self):
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        certificate = authority.issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        certificate.private_key_and_cert_chain_pem.write_to_path(self.folder / "server.pem")
        certificate.configure_cert(tls)
        return tls

    async def _start_dovecot(self, stack):
        account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        user, group, config = account.pw_name, grp.getgrgid(account.pw_gid).gr_name, self.folder / "conf"
        os.chown(self.folder, account.pw_uid, account.pw_gid)
        plain, tls = reserve_port(stack), reserve_port(stack)
        self._port = tls if self.security == "tls" else plain
        config.write_text(
            CONFIG.format(
                folder=self.folder, user=user, group=group, password=self.password, plain=plain, tls=tls
            )
        )
        process = await asyncio.create_subprocess_exec(DOVECOT, "-F", "-c", config)
        stack.push_async_callback(process.wait)
        stack.callback(lambda: process.returncode is None and process.terminate())
        async with asyncio.timeout(60):
            while True:
                assert process.returncode is None, "Dovecot did not start"
                with suppress(ConnectionRefusedError):
                    self._owner = await asyncio.to_thread(imaplib.IMAP4, "127.0.0.1", plain)
                    break
                await asyncio.sleep(0.01)
        stack.callback(self._owner.shutdown)
        await self.imap(lambda imap: imap.authenticate("PLAIN", lambda _: f"\0{BOT}\0{self.password}"))

    async def _relay(self, reader, writer):
        """Stands between the bot and Dovecot, to have a connection to cut."""

        async def copy(source, target):
            anonymous = self.wants_id and source is reader
            with suppress(ConnectionError):
                while data := await (source.readline() if anonymous else source.read(65_536)):
                    anonymous = anonymous and b' ID ("name" ' not in data
                    if anonymous and b" SELECT " in data:
                        writer.write(data.split()[0] + b" NO SELECT Unsafe Login\r\n")
                    else:
                        target.write(data)
            target.close()

        self._links.add(writer)
        try:
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(copy(reader, to_server), copy(from_server, writer))
        finally:
            self._links.discard(writer)

    def _smtp(self, tls):
        def authenticate(server, session, envelope, mechanism, given):
            return AuthResult(success=tuple(given) == (BOT.encode(), self.password.encode()), handled=False)

        upgrade = self.security == "starttls"
        return SMTP(
            self,
            hostname=SERVER,
            tls_context=tls if upgrade else None,
            require_starttls=upgrade,
            auth_require_tls=upgrade,  # it does not know of TLS that began before it did
            authenticator=authenticate,
        )

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.faults[:1] == ["hang up"]:
            self.faults.pop(0)
            server.transport.abort()
        if address.startswith("nobody@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if not session.authenticated:
            return "530 Authentication required"
        fault = self.faults.pop(0) if self.faults else None
        if fault in (None, "drop"):
            self._show(envelope)
        if fault in ("500", "drop"):
            server.transport.abort()
        return {"429": "451 Try again later", "refuse": "550 No such mailbox"}.get(fault, "250 OK")

    def _show(self, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        if envelope.rcpt_tos != [mail["To"]] or not mail["Auto-Submitted"] or not envelope.content.isascii():
            self.violations.append(envelope.content)
        root = (mail["References"] or mail["Message-ID"]).split()[0]
        place = Place("email", mail["To"], self._threads.setdefault(root, ""))
        text = mail.get_body(("plain",)).get_content().replace("\r\n", "\n")
        files = [(part.get_filename(), part.get_payload(decode=True)) for part in mail.iter_attachments()]
        self.mails.append(mail)
        self.shown.append(Shown(place, mail["Message-ID"], text, file=files[0] if files else None))
        self.on_shown(self.shown[-1])
