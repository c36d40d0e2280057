"""What a mail's headers say: who wrote it, whether to believe that, and which thread it is in."""

import hashlib
import re
from email import policy
from email.errors import InvalidHeaderDefect
from email.parser import HeaderParser
from email.utils import getaddresses

from authres import AuthenticationResultsHeader, AuthResError

from ...runner.channel import Person
from .settings import ADDRESS, EmailSettings

HEAD_BYTES = 131_072
LONGEST_FIELD = 8_192  # of those that are parsed, which can take quadratic time

_ID = re.compile(r"<[!-;=?-~]{1,500}>")
_OUR_ID = re.compile(r"<sayso\.[0-9a-f]{16}\.(?:(?P<thread>[0-9a-f]{16})|direct)@.*>")
_MACHINE_FIELDS = ("list-id", "list-post", "list-unsubscribe", "x-autoreply", "x-autorespond", "x-loop")
_MACHINE_SENDER = re.compile(r"(mailer-daemon|postmaster|(do-?not|no)[-_]?reply)([+-].*)?@.*")


class Dropped(Exception):
    """The mail gets no reply. The reason holds nothing that its sender wrote."""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def our_id(key: str, thread: str, domain: str) -> str:
    """It names its thread, so a reply finds the way back even with no other reference."""
    return f"<sayso.{digest(key)}.{thread or 'direct'}@{domain}>"


class Head:
    def __init__(self, raw: bytes) -> None:
        text = raw.decode(errors="replace")
        self._fields = HeaderParser().parsestr(text)
        self.message_id = next(iter(_ID.findall(self._first("message-id"))), "")
        self.references = _ID.findall(f"{self._first('references')} {self._first('in-reply-to')}")
        self.id = digest(self.message_id or text)
        self._ours = next(filter(None, map(_OUR_ID.fullmatch, reversed(self.references))), None)

    @property
    def subject(self) -> str:
        return " ".join(policy.default.header_factory("subject", self._first("subject")[:1_000]).split())

    @property
    def answers_us(self) -> bool:
        return self._ours is not None

    @property
    def thread(self) -> str:
        if self._ours:
            return self._ours["thread"] or ""
        return digest(self.references[0]) if self.references else self.id

    def sender(self, settings: EmailSettings) -> Person:
        """The person who provably wrote this to the bot. Raises `Dropped`."""
        # A signature covers the last of a repeated field, and we would read the first.
        if any(len(self._all(name)) > 1 for name in ("from", "to", "subject")):
            raise Dropped("it repeats From, To or Subject")
        results = self._verdicts(settings.receiving_server)
        name, address = self._author()
        domain = address.partition("@")[2]
        if not _vouch_for(domain, results):
            raise Dropped("neither DMARC nor DKIM passed for the domain in From")
        if address == settings.address or _MACHINE_SENDER.fullmatch(address) or self._is_automatic():
            raise Dropped("it is an automatic reply, a bounce or from a list")
        # Or anyone could pass on a signed mail that its author wrote to them.
        recipients = getaddresses([self._first("to")[:LONGEST_FIELD]])
        if settings.address not in (each.lower() for _, each in recipients):
            raise Dropped("the bot's address is not in To")
        return Person(f"email:{address}", name, guest=domain not in settings.member_domains)

    def _verdicts(self, server: str) -> list[dict[str, str]]:
        """Of the topmost field alone: the sender may have written any below it."""
        field = self._first("authentication-results")
        try:
            parsed = AuthenticationResultsHeader.parse_value(field[:LONGEST_FIELD].rstrip("; "))
        except AuthResError:
            raise Dropped("it has no readable Authentication-Results") from None
        if parsed.authserv_id.lower() != server or len(field) > LONGEST_FIELD:
            raise Dropped(f"its topmost Authentication-Results is not from {server}")
        return [
            {f"{each.type}.{each.name}": each.value.lower() for each in result.properties}
            | {"method": result.method, "result": result.result}
            for result in parsed.results
        ]

    def _author(self) -> tuple[str, str]:
        if len(text := self._first("from")) <= LONGEST_FIELD:
            field = policy.default.header_factory("from", text)
            malformed = any(isinstance(defect, InvalidHeaderDefect) for defect in field.defects)
            match getattr(field, "addresses", ()):
                case [author] if not malformed and ADDRESS.fullmatch(author.addr_spec):
                    return author.display_name[:100], author.addr_spec.lower()
        raise Dropped("From is not one plain address")

    def _is_automatic(self) -> bool:
        return (
            any(name in self._fields for name in _MACHINE_FIELDS)
            or not re.match(r"no\b|$", self._first("auto-submitted").lower())
            or self._first("precedence").lower() in ("bulk", "list", "junk", "auto_reply")
            or self._first("return-path") == "<>"
            or self._fields.get_content_type() == "multipart/report"
        )

    def _all(self, name: str) -> list[str]:
        return [" ".join(str(value).split()) for value in self._fields.get_all(name, [])]

    def _first(self, name: str) -> str:
        return next(iter(self._all(name)), "")


def vet(raw: bytes, settings: EmailSettings) -> tuple[Head, Person]:
    """A mail's headers and its proven author. Raises nothing but `Dropped`."""
    if len(raw) >= HEAD_BYTES:
        raise Dropped(f"its headers are over {HEAD_BYTES:,} bytes")
    try:
        head = Head(raw)
        return head, head.sender(settings)
    except Dropped:
        raise
    except Exception as error:  # one bad mail must not hold up those behind it
        raise Dropped(f"its headers cannot be read ({type(error).__name__})") from None


def _vouch_for(domain: str, results: list[dict[str, str]]) -> bool:
    dmarc = [each for each in results if each["method"] == "dmarc" and each["result"] in ("pass", "fail")]
    if dmarc:
        return all(each["result"] == "pass" and each.get("header.from") == domain for each in dmarc)
    return any(
        (each["method"], each["result"]) == ("dkim", "pass")
        and each.get("header.d", each.get("header.i", "").rpartition("@")[2]) == domain
        for each in results
    )
