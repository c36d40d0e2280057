"""Turns the bytes of a file or a web page into what a model can read."""

import asyncio
import os
import re
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath
from subprocess import DEVNULL, PIPE
from weakref import WeakKeyDictionary

from ...runner.contracts.model import Image
from ...runner.contracts.tool import Result, ToolError

PARSE_SECONDS = 25
AT_ONCE = 4
TRANSCRIPTS_AT_ONCE = 2  # apart from the rest, since one can take minutes

# A file's first bytes say what it is. Its name only says what it is a corrupt copy of.
KINDS = {
    "pdf": (rb"%PDF-", ".pdf"),
    "office": (rb"PK\x03\x04|\xd0\xcf\x11\xe0", ".docx .xlsx .xlsm"),
    "image": (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", ".png .jpg .jpeg .gif .webp"),
}

# Text that is read as it is shown, unless its source is asked for.
MARKUP = {"page": ".html .htm .xhtml", "mail": ".eml .mht .mhtml"}
EXPORTED_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|table)", re.IGNORECASE)
AS_SHOWN = "[Its text as shown. For its code, call read_file with source=true.]"

_slots: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[str, asyncio.Semaphore]] = WeakKeyDictionary()


def decode(name: str, data: bytes) -> tuple[str, str]:
    """A text file's encoding, found as a browser finds it, and its text without a byte order mark."""
    from w3lib.encoding import html_to_unicode

    encoding, text = html_to_unicode(None, data)
    if "\0" in text or _kind(name, data):
        raise ToolError(
            f"{name} is not text: it holds binary data. Text, images, .pdf, .docx and .xlsx can be read."
        )
    return encoding, text


def lines(text: str) -> list[str]:
    """Split as editors count: `splitlines` also breaks at form feeds and the like."""
    return re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r")) if text else []


async def convert(name: str, data: bytes, numbered: bool = False, source: bool = True) -> Result:
    """A document's text with references, or an image of bounded size.

    Plain text has `numbered` lines. A saved page or mail counts as plain text if its `source` is wanted.
    """
    kind = _kind(name, data)
    if not (kind or source) and (markup := _markup(name, data)):
        shown = await parse(name, data, markup, *(["text/html"] if markup == "page" else []))
        return Result(
            f"{AS_SHOWN}\n{shown.decode() or '(No text. It may need a browser to run its scripts.)'}"
        )
    if not kind:
        return Result(await asyncio.to_thread(_text, name, data, numbered))
    parsed = await parse(name, data, kind)
    if kind != "image":
        return Result(parsed.decode())
    media_type = "image/png" if parsed.startswith(b"\x89PNG") else "image/jpeg"
    return Result(f"The image {name}.", images=(Image(media_type, parsed),))


async def parse(name: str, data: bytes, kind: str, *args: str, seconds: float = PARSE_SECONDS) -> bytes:
    """Parse in a process of its own, which unlike a thread can be bounded in memory and stopped."""
    async with _slot(kind):
        command = (sys.executable, "-P", "-m", "parsers", str(seconds), kind, *args)
        path = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))
        child = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=os.environ | {"PYTHONPATH": path}
        )
        try:
            async with asyncio.timeout(seconds):
                output, _ = await child.communicate(data)
        except TimeoutError:
            raise ToolError(
                f"{name} took more than {seconds:g} seconds to read. Send a part of it."
            ) from None
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate()  # `wait` would hang on output that nobody has read
    if child.returncode:
        stated = output.decode() if child.returncode == 1 else ""
        raise ToolError(f"{name} cannot be read: {stated or 'it is corrupt, or needs too much memory.'}")
    return output


def _slot(kind: str) -> asyncio.Semaphore:
    queue, size = ("speech", TRANSCRIPTS_AT_ONCE) if kind == "speech" else ("other", AT_ONCE)
    return _slots.setdefault(asyncio.get_running_loop(), {}).setdefault(queue, asyncio.Semaphore(size))


def _kind(name: str, data: bytes) -> str | None:
    suffix = PurePosixPath(name).suffix.lower()
    by_content = (kind for kind, (start, _) in KINDS.items() if re.match(start, data, re.DOTALL))
    by_name = (kind for kind, (_, suffixes) in KINDS.items() if suffix in suffixes.split())
    return next(by_content, None) or next(by_name, None)


def _markup(name: str, data: bytes) -> str | None:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in ("", ".doc", ".xls") and EXPORTED_PAGE.match(data):  # as banks and wikis export them
        return "page"
    return next((kind for kind, suffixes in MARKUP.items() if suffix in suffixes.split()), None)


def _text(name: str, data: bytes, numbered: bool) -> str:
    encoding, text = decode(name, data)
    if numbered:
        text = "\n".join(f"[line {n}] {line}" for n, line in enumerate(lines(text), 1) if line.strip())
    if encoding.startswith("utf"):
        return text
    return f"[Not UTF-8. Read as {encoding}, which may be a wrong guess.]\n{text}"
