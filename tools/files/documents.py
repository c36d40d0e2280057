"""Turns a file's bytes into what a model can read."""

import asyncio
import codecs
import re
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath
from weakref import WeakKeyDictionary

from ...runner.model import Image
from ...runner.tool import Result, ToolError

PARSE_SECONDS = 25
PARSER = Path(__file__).with_name("parsers.py")

# A file's first bytes say what it is. Its name only says what it is a corrupt copy of.
KINDS = {
    "pdf": (rb"%PDF-", ".pdf"),
    "office": (rb"PK\x03\x04|\xd0\xcf\x11\xe0", ".docx .xlsx .xlsm"),
    "image": (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", ".png .jpg .jpeg .gif .webp"),
}

_slots: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()


def encoding_of(data: bytes) -> str:
    """These codecs leave a byte order mark in the text, so that encoding it again gives the same bytes."""
    return {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(data[:2], "utf-8")


def decode(name: str, data: bytes) -> str:
    """Bytes in a legacy encoding are shown as escapes, since any guess at it can silently misread."""
    text = data.decode(encoding_of(data), "backslashreplace").removeprefix("\ufeff")
    if "\0" in text or _kind(name, data):
        raise ToolError(f"{name} is not text. Text, images, .pdf, .docx and .xlsx can be read.")
    return text


def lines(text: str) -> list[str]:
    """Split as editors count: `splitlines` also breaks at form feeds and the like."""
    return re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r")) if text else []


async def convert(name: str, data: bytes, numbered: bool = False) -> Result:
    """A document's text with references, or an image of bounded size. Plain text has `numbered` lines."""
    kind = _kind(name, data)
    if not kind:
        return Result(await asyncio.to_thread(_text, name, data, numbered))
    parsed = await parse(name, data, kind)
    if kind != "image":
        return Result(parsed.decode())
    media_type = "image/png" if parsed.startswith(b"\x89PNG") else "image/jpeg"
    return Result(f"The image {name}.", images=(Image(media_type, parsed),))


async def parse(name: str, data: bytes, *command: str, seconds: float = PARSE_SECONDS) -> bytes:
    """Parse in a process of its own, which unlike a thread can be bounded in memory and stopped."""
    async with _slots.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(4)):
        pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
        child = await asyncio.create_subprocess_exec(
            sys.executable, "-P", PARSER, *command, stdin=pipe, stdout=pipe, stderr=nowhere
        )
        try:
            output, _ = await asyncio.wait_for(child.communicate(data), seconds)
        except TimeoutError:
            raise ToolError(
                f"{name} took more than {seconds:g} seconds to read. Send a part of it."
            ) from None
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()
    if child.returncode:
        stated = output.decode() if child.returncode == 1 else ""
        raise ToolError(f"{name} cannot be read: {stated or 'it is corrupt, or needs too much memory.'}")
    return output


def _kind(name: str, data: bytes) -> str | None:
    suffix = PurePosixPath(name).suffix.lower()
    by_content = (kind for kind, (start, _) in KINDS.items() if re.match(start, data, re.DOTALL))
    by_name = (kind for kind, (_, suffixes) in KINDS.items() if suffix in suffixes.split())
    return next(by_content, None) or next(by_name, None)


def _text(name: str, data: bytes, numbered: bool) -> str:
    text = decode(name, data)
    if numbered:
        text = "\n".join(f"[line {n}] {line}" for n, line in enumerate(lines(text), 1) if line.strip())
    try:
        data.decode(encoding_of(data))
    except UnicodeDecodeError:
        return f"[This file is not UTF-8. Bytes that could not be decoded are shown as \\xNN.]\n{text}"
    return text
