"""What the receiving server found, from those Authentication-Results fields that are its own.

Few large providers keep to RFC 8601, and a strict parser refuses their fields.
"""

import re
from dataclasses import dataclass

from .descriptor import Email
from .domains import aligned
from .head import LONGEST_FIELD, Head

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|.')
_PAIR = re.compile(r"(?<!\S)([\w.-]+)=(\S*)")
_SUBJECTS = {"dkim": ("header.d", "header.i"), "dmarc": ("header.from",), "spf": ("smtp.mailfrom",)}


@dataclass(frozen=True)
class Server:
    """One that puts its own field on top of every mail, so that a planted one is never the first."""

    name: str  # a pattern for the first word of its fields
    spread: bool = False  # over several fields, of which the one about SPF is the last
    methods: tuple[str, ...] = ("dkim", "dmarc", "spf")  # the results that count
    exchange: bool = False


@dataclass(frozen=True)
class Verdict:
    method: str
    result: str
    domain: str


# By the domains of their IMAP hosts and of the names in their fields.
_PROVIDERS = {
    ("gmail.com", "googlemail.com", "google.com"): Server(r"mx\.google\.com"),
    ("yahoo.com", "aol.com"): Server(r".+\.yahoo\.com"),
    ("me.com", "icloud.com"): Server(r".+\.icloud\.com", spread=True),
    ("fastmail.com", "messagingengine.com"): Server(r".+\.messagingengine\.com", spread=True),
    ("office365.com", "outlook.com", "microsoft.com"): Server(r"(mx\.microsoft\.com)?", exchange=True),
    # SES repeats the sender's HELO unquoted, and that can pose as a result. A second one for DMARC shows.
    ("awsapps.com", "amazonses.com"): Server(r"amazonses\.com", methods=("dmarc",)),
    # Yandex adds no field to a mail that has neither SPF nor DKIM, which leaves a planted one on top.
    ("yandex.com", "yandex.net", "yandex.ru", "ya.ru"): None,
}


def receiving_server(settings: Email) -> Server | None:
    """The one whose word is taken, if any."""
    host = settings.receiving_server or settings.imap_host
    for domains, server in _PROVIDERS.items():
        if any(f".{host}".endswith(f".{domain}") for domain in domains):
            return server
    return Server(re.escape(host)) if settings.receiving_server else None


def verdicts(head: Head, server: Server) -> list[Verdict] | None:
    """None if the server's own fields are missing or unreadable."""
    found: list[Verdict] = []
    for field in head.all("authentication-results"):
        clauses = _clauses(field.lower()) if len(field) <= LONGEST_FIELD else None
        if not clauses:
            break
        name = "" if "=" in clauses[0] else clauses[0].strip().partition(" ")[0]
        if not re.fullmatch(server.name, name):
            break
        found += [each for each in map(_verdict, clauses) if each and each.method in server.methods]
        if not server.spread or any(each.method == "spf" for each in found):
            return found
    return None


def _clauses(field: str) -> list[str] | None:
    """Without comments and quoted strings, where a server repeats what the sender said."""
    kept, depth = [], 0
    for token in _TOKEN.findall(field):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if depth < 0 or token == '"' or (depth and token.startswith('"')):  # it could be read two ways
            return None
        if not depth:
            kept.append(" " if token == ")" else '""' if token.startswith('"') else token)
    return None if depth else "".join(kept).split(";")


def _verdict(clause: str) -> Verdict | None:
    if not (pairs := _PAIR.findall(clause)):
        return None
    method, result = pairs[0]
    domains = [
        value.strip("<>").rpartition("@")[2] for name, value in pairs if name in _SUBJECTS.get(method, ())
    ]
    agree = domains and all(aligned(each, domains[0]) for each in domains)  # or the sender slipped one in
    return Verdict(method, result, domains[0] if agree else "")
