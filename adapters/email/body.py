"""What a mail says, and what is attached to it."""

import mimetypes
import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import MIMEPart
from functools import lru_cache
from html.parser import HTMLParser
from typing import Any, ClassVar, cast

from .. import File
from .charsets import codec, relabelled

MOST_PARTS = 200
LONGEST_FIELD = 2_000  # of a part's Content-Type and the like
MOST_TEXT = 2_000_000  # characters of one part, markup included

_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")


class _Policy(policy.EmailPolicy):
    """The library parses a field anew at each use, and slowly."""

    _parse = staticmethod(lru_cache(32)(policy.default.header_fetch_parse))

    def header_fetch_parse(self, name: str, value: str) -> Any:
        if len(value) > LONGEST_FIELD:
            raise ValueError(f"its {name} header is over {LONGEST_FIELD:,} characters")
        return self._parse(name, relabelled(value))


class Body:
    def __init__(self, raw: bytes) -> None:
        if len(re.findall(rb"(?im)^content-type:", raw)) > MOST_PARTS:
            raise ValueError(f"it has over {MOST_PARTS} parts")
        self._mail = cast(MIMEPart, message_from_bytes(raw, policy=_Policy(refold_source="none")))

    @property
    def text(self) -> str:
        return _text(self._mail).replace("\r\n", "\n").strip()

    @property
    def files(self) -> list[tuple[str, File]]:
        """Each with its media type."""
        return [
            (
                kind,
                File(
                    part.get_filename() or f"attachment{mimetypes.guess_extension(kind) or ''}", _data(part)
                ),
            )
            for part in _leaves(self._mail)
            if not _is_text(part) and (kind := part.get_content_type()) not in _SIGNATURES
        ]


def _children(part: MIMEPart) -> list[MIMEPart]:
    return list(part.iter_parts()) if part.get_content_maintype() == "multipart" else []


def _leaves(part: MIMEPart) -> Iterator[MIMEPart]:
    if part.get_content_maintype() != "multipart":
        yield part
    for child in _children(part):
        yield from _leaves(child)


def _is_text(part: MIMEPart) -> bool:
    readable = part.get_content_type() in ("text/plain", "text/html")
    return readable and not part.is_attachment() and not part.get_filename()


def _text(part: MIMEPart) -> str:
    if _is_text(part):
        text = _data(part).decode(codec(part.get_content_charset() or "utf-8"), "replace")
        if len(text) > MOST_TEXT:
            raise ValueError(f"its text is over {MOST_TEXT:,} characters")
        return _Html(text).text if part.get_content_subtype() == "html" else text
    texts = filter(str.strip, map(_text, _children(part)))
    return next(texts, "") if part.get_content_subtype() == "alternative" else "\n".join(texts)


def _data(part: MIMEPart) -> bytes:
    if part.is_multipart():  # a whole mail, forwarded as an attachment
        return b"".join(inner.as_bytes() for inner in part.iter_parts())
    return cast(bytes, part.get_payload(decode=True))


class _Html(HTMLParser):
    """Lines, links and quotes. A full converter's time and memory grow with nesting, which a sender picks."""

    UNSEEN = ("script", "style", "title")
    BLOCKS = ("blockquote", "div", "h1", "h2", "h3", "h4", "hr", "li", "ol", "p", "pre", "table", "tr", "ul")
    MARKS: ClassVar = {"sup": ("^(", ")"), "del": ("~~", "~~"), "s": ("~~", "~~"), "strike": ("~~", "~~")}

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._open = dict.fromkeys((*self.UNSEEN, "blockquote", "pre", "tr"), 0)
        self._lines: list[str] = []
        self._line: list[str] = []
        self._link = ""
        self._cells = 0  # so far in this row
        self.feed(f"{markup}\n")  # `close` would take quadratic time over unfinished tags
        if self._line:
            self._end_line()
        self.text = re.sub(r"\n{3,}", "\n\n", "\n".join(self._lines))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._pass(tag, 1)
        if tag == "br":
            self._end_line()
        elif tag == "a":
            self._link = dict(attrs).get("href") or ""
        elif tag == "li":
            self._line.append("- ")
        elif tag == "tr":
            self._cells = 0
        elif tag in ("td", "th"):  # an empty cell must show, or its neighbour moves into its column
            self._line += [" | "] if self._cells else []
            self._cells += 1
        elif tag in self.MARKS:
            self._line.append(self.MARKS[tag][0])

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._link.startswith("http") and self._line[-1:] != [self._link]:
            self._line.append(f" ({self._link})")
        if tag in self.MARKS:
            self._line.append(self.MARKS[tag][1])
        self._link = "" if tag == "a" else self._link
        self._pass(tag, -1)

    def handle_data(self, data: str) -> None:
        if not any(self._open[tag] for tag in self.UNSEEN) and (self._line or data.strip()):
            self._line.append(data)

    def _pass(self, tag: str, step: int) -> None:
        if tag in ("div", "p") and self._open["tr"]:  # Outlook and Gmail wrap the text of every cell
            self._line += [" "] if self._line else []
        elif tag in self.BLOCKS and self._line:
            self._end_line()
        if tag == "table":  # a row's end tag is optional
            self._open["tr"] = 0
        elif tag in self._open:
            self._open[tag] = max(0, self._open[tag] + step)

    def _end_line(self) -> None:
        text, self._line = "".join(self._line), []
        lines = text.splitlines() if self._open["pre"] else [" ".join(text.split())]
        self._lines += [f"> {line}" if self._open["blockquote"] else line for line in lines]
