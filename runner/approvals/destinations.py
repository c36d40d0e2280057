"""Finds the places that a call's arguments name, and those that a text supplies."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from yarl import URL

from ..contracts.tool import Args

_URL = re.compile(
    r"(?<![\w+.-])(?:(?!file:)[a-z][a-z0-9+.-]{1,15}://|https?:|www\.)[^\s<>\"`]+", re.IGNORECASE
)
_HOST = re.compile(
    r"(?://)?(?:[^\s/@]+@(?=.*/))?(?:[\w-]+\.)+([^\W_]{1,24})\.?((?::\d+)?(?:[/?#].*)?)", re.DOTALL
)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
# Words in an argument's name. A read has no recipient: there, an email address is what it looks up.
_ADDRESS_NAMES = {"url", "uri", "link", "href", "host", "hostname", "domain", "endpoint", "site", "website"}
_RECIPIENT_NAMES = {"to", "cc", "bcc", "recipient", "channel", "phone", "iban", "webhook"}
_NO_HOST_NAMES = {"path", "file", "filename", "folder", "directory", "glob", "pattern", "query", "q", "term"}
_FILE_ENDING = re.compile("csv|docx|gif|html|ini|jpe?g|js|json|log|md|pdf|png|py|toml|ts|txt|xlsx|xml|ya?ml")
_PLAUSIBLE = re.compile(r"[\w+.-]+://([^/?#.]{1,63}\.){0,10}[^/?#.]{0,70}([/?#]|$)")
_SYMBOL = re.compile(r"\d+|(?<![^\W_])[^\W_](?![^\W_])")  # a number, or a letter by itself
LEAST_ALPHABET = 8
_PUNCTUATION = ".,;:!?*'"


class Destination(NamedTuple):
    argument: str
    text: str

    @property
    def url(self) -> URL | None:
        return _parsed(self.text)


def named_by(args: Args, sends: bool) -> list[Destination]:
    """`sends` is whether the tool may do more than read."""
    return [
        Destination(argument, text)
        for argument, value in args.items()
        for name, leaf in leaves(argument, value)
        for text in _in_value(_words_of(name), leaf.strip(), sends)
    ]


def leaves(name: str, value: object) -> Iterator[tuple[str, str]]:
    """Each text or number in a value, with the name nearest to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield "", key
            yield from leaves(key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(name, inner)
    elif value is not None and not isinstance(value, bool):
        yield name, str(value)


def _words_of(name: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}


def _in_value(name: set[str], value: str, sends: bool) -> list[str]:
    if not value:
        return []
    if sends and name & _RECIPIENT_NAMES:
        return [each.strip() for each in re.split("[,;]", value) if each.strip()]
    if name & _ADDRESS_NAMES or _URL.match(value) or (not name & _NO_HOST_NAMES and _is_host(value)):
        return [value]
    return [*(url.rstrip(f"{_PUNCTUATION})]") for url in _URL.findall(value)), *_EMAIL.findall(value) * sends]


def _is_host(value: str) -> bool:
    """Such as example.com or 10.0.0.7/a, but not report.pdf or 3.14."""
    if not (found := _HOST.fullmatch(value)):
        return False
    ending, rest = found[1].lower(), found[2]
    if ending.isdigit():
        return bool(re.match(r"(//)?(\d{1,3}\.){3}\d", value))
    return bool(rest) or not _FILE_ENDING.fullmatch(ending)


class Supplied:
    """The destinations that some texts hold, exactly as they are written there."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = "\n".join(texts)
        self.urls = set(filter(None, map(_identity, _spellings(self._text))))

    def __contains__(self, destination: Destination) -> bool:
        if _URL.match(destination.text) or _HOST.fullmatch(destination.text):
            return _identity(destination.text) in self.urls
        whole = rf"(?<![\w.+@/-]){re.escape(destination.text)}(?![\w@/-]|\.\w)"
        return bool(re.search(whole, self._text, re.IGNORECASE))


def _spellings(text: str) -> Iterator[str]:
    for word in re.split(r'[\s<>"`|“”]+|\]\(', text):
        word = word.lstrip("([*'")
        if "." in word or "://" in word:
            # Punctuation at the end may belong to the URL or to the sentence.
            unpunctuated = word.rstrip(_PUNCTUATION)
            yield from {word, unpunctuated, unpunctuated.removesuffix(")"), word.rstrip(f"{_PUNCTUATION})]")}


def _parsed(text: str) -> URL | None:
    text = text if "://" in text else f"https://{text}"
    # Reading a long host's name is slow, and a step up the path would hide what stands before it.
    if not _PLAUSIBLE.match(text) or re.search(r"[/\\](\.|%2e){2}", text, re.IGNORECASE):
        return None
    with suppress(ValueError, IndexError):
        url = URL(text)
        return url if url.raw_host and not (url.raw_user or url.raw_password) else None
    return None


def _identity(text: str) -> str:
    """One spelling for each URL. The fragment counts, since a page's scripts can read it."""
    url = _parsed(text)
    return f"{url.scheme}://{url.raw_host}:{url.port}{url.raw_path_qs}#{url.raw_fragment}" if url else ""


def spelt_by_choosing(link: Destination, links: Supplied) -> list[str]:
    """Where there is such a link for each letter or number, the letters or numbers that this one has."""
    wanted = _identity(link.text)
    shape = _SYMBOL.sub("*", wanted)
    alike = [_SYMBOL.findall(url) for url in links.urls if _SYMBOL.sub("*", url) == shape]
    if len(alike) < LEAST_ALPHABET:
        return []
    return [own for n, own in enumerate(_SYMBOL.findall(wanted)) if any(each[n] != own for each in alike)]
