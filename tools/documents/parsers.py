"""A program that parses one untrusted file: `parsers.py SECONDS KIND [ARGS] < file > result`.

It exits with 1 and a reason if it cannot. A reason never quotes the file, whose text has to carry the
outside mark. It imports nothing of sayso, so as to start quickly.
"""

import io
import re
import resource
import signal
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

MAX_MEMORY = 2**30
MAX_UNPACKED = 200 * 2**20
MAX_CHARACTERS = 900_000
MAX_PIXELS = 120_000_000
MAX_SIDE = 1_568
MAX_IMAGE_BYTES = 2**20
MAX_AUDIO_MINUTES = 30
SPARE_SECONDS = 5
HTML_TYPES = ("text/html", "application/xhtml+xml")
META_TAGS = re.compile(r"\A---\n(?:[^\n]+\n)+?---\n")  # the converter lists them all as front matter


class Unreadable(Exception):
    pass


def page(file: io.BytesIO, content_type: str, url: str) -> bytes:
    from w3lib.encoding import html_to_unicode

    _, text = html_to_unicode(content_type, file.getvalue(), url=url)
    if not content_type.startswith(HTML_TYPES):
        return _joined([text])

    from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

    options = ConversionOptions(
        base_url=url,
        compact_tables=True,
        skip_images=True,
        preprocessing=PreprocessingOptions(remove_forms=False),  # some sites wrap the whole page in one
    )
    converted = convert(text, options)
    title = converted.metadata.document.title if converted.metadata else None
    body = META_TAGS.sub("", converted.content or "").strip()
    return _joined([f"Title: {title}\n", body] if title and body else [body])


def pdf(file: io.BytesIO) -> bytes:
    import pypdf

    reader = pypdf.PdfReader(file)
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("it needs a password. Send a copy without one.")

    def pages() -> Iterator[str]:
        for number, sheet in enumerate(reader.pages, 1):
            yield f"[page {number}]\n{sheet.extract_text().strip() or '(No text. It may be a scan.)'}"
        for name, field in (reader.get_fields() or {}).items():
            if field.value:
                yield f"[form field {name}] {field.value}"

    return _joined(pages())


def office(file: io.BytesIO) -> bytes:
    if file.getvalue().startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("it has a password, or is in an old format. Save it as .docx, .xlsx or PDF.")
    archive = zipfile.ZipFile(file)
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
        raise Unreadable(f"it unpacks to more than {MAX_UNPACKED // 2**20} MB.")
    names = archive.namelist()
    if "word/document.xml" in names:
        return _joined(_word(archive))
    if "xl/workbook.xml" in names:
        return _joined(_workbook(file))
    raise Unreadable("it is an archive or an unsupported document. Send .pdf, .docx, .xlsx or text.")


def _workbook(file: io.BytesIO) -> Iterator[str]:
    from openpyxl import load_workbook

    # A workbook that a program wrote has formulas but no results yet.
    books: list[Any] = [load_workbook(file, read_only=True, data_only=results) for results in (True, False)]
    for sheet, formulas in zip(*(book.worksheets for book in books), strict=True):
        yield f"[sheet {sheet.title}{'' if sheet.sheet_state == 'visible' else ', hidden'}]"
        sheet.reset_dimensions()  # the stated ones are often wrong
        formulas.reset_dimensions()
        for rows in zip(sheet.rows, formulas.rows, strict=True):
            cells = (formula if cell.value is None else cell for cell, formula in zip(*rows, strict=True))
            if shown := [f"{cell.coordinate}: {_value(cell)}" for cell in cells if cell.value is not None]:
                yield " | ".join(shown)


def _value(cell: Any) -> str:
    value = cell.value
    if cell.is_date:
        return str(value).removesuffix(" 00:00:00")
    if type(value) in (int, float):
        return f"{value * 100:.15g}%" if cell.number_format.endswith("%") else f"{value:.15g}"
    return str(getattr(value, "text", value))  # an array formula is an object


def _word(archive: zipfile.ZipFile) -> Iterator[str]:
    paragraphs = tables = 0
    for block in _within(ElementTree.parse(archive.open("word/document.xml")).getroot(), "p", "tbl"):
        if _tag(block) == "tbl":
            tables += 1
            for number, row in enumerate(_within(block, "tr"), 1):
                cells = (_words(cell).strip() for cell in _within(row, "tc"))
                yield f"[table {tables}, row {number}] {' | '.join(cells)}"
        elif text := _words(block).strip():
            paragraphs += 1
            yield f"[paragraph {paragraphs}] {text}"
    for name in sorted(archive.namelist()):
        for part in ("header", "footer", "footnotes", "endnotes", "comments"):
            if name.startswith(f"word/{part}") and name.endswith(".xml"):
                blocks = _within(ElementTree.parse(archive.open(name)).getroot(), "p")
                yield from (f"[{part}] {text}" for block in blocks if (text := _words(block).strip()))


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _within(element: ElementTree.Element, *tags: str) -> Iterator[ElementTree.Element]:
    """The outermost elements with these tags, whatever wraps them."""
    for child in element:
        yield from [child] if _tag(child) in tags else _within(child, *tags)


def _words(element: ElementTree.Element) -> str:
    """The text as it reads with tracked changes accepted."""
    tag = _tag(element)
    if tag in ("del", "moveFrom", "pPr", "Fallback"):
        return ""
    if tag == "t":
        return element.text or ""
    after = {"p": " ", "tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}.get(tag, "")
    return "".join(map(_words, element)) + after


def image(file: io.BytesIO) -> bytes:
    from PIL import Image, ImageOps

    Image.MAX_IMAGE_PIXELS = None
    opened = Image.open(file, formats=["PNG", "JPEG", "GIF", "WEBP"])
    if opened.width * opened.height > MAX_PIXELS:
        raise Unreadable(f"it has more than {MAX_PIXELS // 10**6} megapixels.")
    opened.thumbnail((MAX_SIDE, MAX_SIDE))
    upright = ImageOps.exif_transpose(opened).convert("RGBA")
    picture = Image.new("RGB", upright.size, "white")  # a new image has none of the metadata, such as a place
    picture.paste(upright, mask=upright)
    lossless: list[dict[str, Any]] = [] if opened.format == "JPEG" else [{"format": "PNG"}]
    for options in [*lossless, *({"format": "JPEG", "quality": quality} for quality in (85, 50, 20))]:
        picture.save(output := io.BytesIO(), **options)
        if output.tell() <= MAX_IMAGE_BYTES:
            break
    return output.getvalue()


def speech(file: io.BytesIO, model: str) -> bytes:
    from faster_whisper import WhisperModel

    import av  # isort: skip

    with av.open(file, "r") as audio:
        seconds = sum((packet.duration or 0) * (packet.time_base or 0) for packet in audio.demux(audio=0))
        if seconds > MAX_AUDIO_MINUTES * 60:
            raise Unreadable(f"it is longer than {MAX_AUDIO_MINUTES} minutes.")
    try:
        whisper = WhisperModel(model, compute_type="int8")
    except Exception:
        raise Unreadable(
            f"the Whisper model {model!r} did not load. Check attachments.whisper_model."
        ) from None
    file.seek(0)
    segments, _ = whisper.transcribe(file, vad_filter=True)  # or it hears words in silence
    return "".join(segment.text for segment in segments).strip().encode()


def _joined(parts: Iterable[str]) -> bytes:
    text = io.StringIO()
    for part in parts:
        text.write(f"{part[: MAX_CHARACTERS - text.tell()]}\n")
        if text.tell() >= MAX_CHARACTERS:
            text.write(f"[Cut at {MAX_CHARACTERS:,} characters.]")
            break
    return text.getvalue().rstrip().encode(errors="replace")


PARSERS: dict[str, Callable[..., bytes]] = {f.__name__: f for f in (page, pdf, office, image, speech)}


def main(seconds: str, kind: str, *args: str) -> int:
    signal.setitimer(signal.ITIMER_REAL, float(seconds) + SPARE_SECONDS)  # ends it if the bot was killed
    if kind != "speech":  # whose memory depends on the owner's choice of model
        sys.modules["numpy"] = None  # type: ignore[assignment]  # optional, and reserves memory per core
        with suppress(ValueError):  # macOS refuses
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        sys.stdout.buffer.write(PARSERS[kind](io.BytesIO(sys.stdin.buffer.read()), *args))
        return 0
    except Unreadable as error:
        reason = str(error)
    except ImportError:
        extra = "voice" if kind == "speech" else "documents"
        reason = f"this needs the '{extra}' extra. In the sayso checkout, run: pip install \".[{extra}]\""
    except MemoryError:
        reason = "it needs too much memory."
    except Exception:
        reason = "it is corrupt, or not the kind of file that it claims to be."
    sys.stdout.buffer.write(reason.encode())
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
