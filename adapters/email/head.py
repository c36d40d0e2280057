"""What a mail's headers say: who claims to have written it, and which thread it is in."""

import hashlib
import re
from email import policy
from email.errors import InvalidHeaderDefect
from email.parser import HeaderParser
from email.utils import getaddresses

from .. import Person
from .charsets import ENCODED_WORD, relabelled
from .descriptor import ADDRESS, Email

HEAD_BYTES = 131_072
LONGEST_FIELD = 8_192  # of those that are parsed, which can take quadratic time

_ID = re.compile(r"<[!-;=?-~]{1,500}>")
_OUR_ID = re.compile(r"<sayso\.[0-9a-f]{16}\.(?:(?P<thread>[0-9a-f]{16})|direct)(?:\.(?P<size>\d{1,9}))?@.*>")
# Parsers disagree about any other line, so a signature could cover one mail while we read another.
_LINES = re.compile(rb"(?:[!-9;-~]+:[^\r\n]*\r?\n(?:[ \t][^\r\n]*\r?\n)*)+(?:\r?\n)?")
_MACHINE_FIELDS = ("list-id", "list-post", "list-unsubscribe", "x-autoreply", "x-autorespond", "x-loop")
_MACHINE_SENDER = re.compile(r"(mailer-daemon|postmaster|(do-?not|no)[-_]?reply)([+-].*)?@.*")
_AUTOMATIC = "it is an automatic reply, a bounce or from a list"


class Dropped(Exception):
    """The mail gets no reply. The reason holds nothing that its sender wrote."""


class Automatic(Dropped):
    """No person is waiting for a reply."""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def our_id(key: str, thread: str, size: int, domain: str) -> str:
    """A reply brings it back, and with it the thread and how many letters the quoted mail had."""
    return f"<sayso.{digest(key)}.{thread or 'direct'}.{size}@{domain}>"


class Head:
    def __init__(self, raw: bytes) -> None:
        self.raw, text = raw, raw.decode(errors="replace")
        self._fields = HeaderParser().parsestr(text)
        self.message_id = next(iter(_ID.findall(self._first("message-id"))), "")
        self.references = _ID.findall(f"{self._first('references')} {self._first('in-reply-to')}")
        self.id = digest(self.message_id or text)
        self._ours = next(filter(None, map(_OUR_ID.fullmatch, reversed(self.references))), None)

    @property
    def subject(self) -> str:
        return _decoded(self._first("subject")[:LONGEST_FIELD])

    @property
    def answers_us(self) -> bool:
        return self._ours is not None

    @property
    def answered_size(self) -> int:
        """The letters in the mail of ours that it answers, or 0 if that is not known."""
        return int(self._ours["size"] or 0) if self._ours else 0

    @property
    def thread(self) -> str:
        if self._ours:
            return self._ours["thread"] or ""
        return digest(self.references[0]) if self.references else self.id

    def sender(self, settings: Email) -> Person:
        """The person who, by its own account, wrote this to the bot. Raises `Dropped`."""
        if self._is_automatic():
            raise Automatic(_AUTOMATIC)
        if not _LINES.fullmatch(self.raw):
            raise Dropped("it has a line among its headers that is no header")
        # A signature covers the last of a repeated field, and we would read the first.
        if any(len(self.all(name)) > 1 for name in ("from", "to", "subject", "content-type")):
            raise Dropped("it repeats From, To, Subject or Content-Type")
        name, address = self._author()
        if address == settings.address or _MACHINE_SENDER.fullmatch(address):
            raise Automatic(_AUTOMATIC)
        # Or anyone could pass on a signed mail that its author wrote to them.
        recipients = getaddresses([self._first("to")[:LONGEST_FIELD]])
        if settings.address not in (each.lower() for _, each in recipients):
            raise Dropped("the bot's address is not in To")
        return Person(
            f"email:{address}", name, guest=address.partition("@")[2] not in settings.member_domains
        )

    def all(self, name: str) -> list[str]:
        return [" ".join(str(value).split()) for value in self._fields.get_all(name, [])]

    def _author(self) -> tuple[str, str]:
        if len(text := self._first("from")) <= LONGEST_FIELD:
            # Mail programs bend the rules for an encoded name, so the address is read without it.
            name, bracket, rest = text.rpartition("<")
            plain = ENCODED_WORD.sub("name", name).replace("=?", "")
            field = policy.default.header_factory("from", plain + bracket + rest)
            malformed = any(isinstance(defect, InvalidHeaderDefect) for defect in field.defects)
            match getattr(field, "addresses", ()):
                case [author] if not malformed and ADDRESS.fullmatch(author.addr_spec):
                    if ENCODED_WORD.search(name):
                        return _decoded(name.replace('"', ""))[:100], author.addr_spec.lower()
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

    def _first(self, name: str) -> str:
        return next(iter(self.all(name)), "")


def read_head(raw: bytes, settings: Email) -> tuple[Head, Person]:
    """A mail's headers and the author that they claim. Raises nothing but `Dropped`."""
    if len(raw) >= HEAD_BYTES:
        raise Dropped(f"its headers are over {HEAD_BYTES:,} bytes")
    try:
        head = Head(raw)
        return head, head.sender(settings)
    except Dropped:
        raise
    except Exception as error:  # one bad mail must not hold up those behind it
        raise Dropped(f"its headers cannot be read ({type(error).__name__})") from None


def _decoded(field: str) -> str:
    return " ".join(policy.default.header_factory("subject", relabelled(field)).split())
