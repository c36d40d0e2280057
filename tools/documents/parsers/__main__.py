"""`python -m parsers SECONDS KIND [ARGS] < file > result`. It exits with 1 and a reason if it cannot."""

import io
import os
import resource
import signal
import sys
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from . import excel, mail, page, pdf, word
from .text import Unreadable

MAX_MEMORY = 2**30
MAX_UNPACKED = 200 * 2**20
MAX_CHARACTERS = 900_000
MAX_PIXELS = 120_000_000
MAX_SIDE = 1_568
MAX_IMAGE_BYTES = 2**20
MAX_AUDIO_MINUTES = 30
SPARE_SECONDS = 5
HTML_TYPES = ("text/html", "application/xhtml+xml")

# Why a container is not read, by something that it holds.
UNREAD = {
    "EncryptedPackage": "it is locked with a password or a sensitivity label. Send an unlocked copy.",
    "WordDocument": "it is in Word's old format. Save it as .docx or PDF.",
    **dict.fromkeys(["Workbook", "Book"], "it is in Excel's old format. Save it as .xlsx."),
    "xl/workbook.bin": "it is in Excel's binary format. Save it as .xlsx.",
    **dict.fromkeys(
        ["PowerPoint Document", "ppt/presentation.xml"], "it is a PowerPoint file. Save it as PDF."
    ),
    "content.xml": "it is an OpenDocument file. Save it as .docx, .xlsx or PDF.",
}
UNKNOWN = "it is an archive, or not a kind of file that can be read. Send .pdf, .docx, .xlsx or text."


def web(file: io.BytesIO, content_type: str, url: str | None = None) -> bytes:
    from w3lib.encoding import html_to_unicode

    _, text = html_to_unicode(content_type, file.getvalue(), url=url)
    return _joined([page.read(text, url) if content_type.startswith(HTML_TYPES) else text])


def office(file: io.BytesIO) -> bytes:
    if file.getvalue().startswith(b"\xd0\xcf\x11\xe0"):
        from olefile import OleFileIO

        names = [path[0] for path in OleFileIO(file).listdir()]
        if "__properties_version1.0" in names:
            return _joined(mail.outlook(file))
    else:
        archive = zipfile.ZipFile(file)
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
            raise Unreadable(f"it unpacks to more than {MAX_UNPACKED // 2**20} MB.")
        names = archive.namelist()
        if "word/document.xml" in names:
            return _joined(word.Document(archive).read())
        if "xl/workbook.xml" in names:
            return _joined(excel.read(file))
    raise Unreadable(next((reason for name, reason in UNREAD.items() if name in names), UNKNOWN))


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


PARSERS: dict[str, Callable[..., bytes]] = {
    "page": web,
    "pdf": lambda file: _joined(pdf.read(file)),
    "mail": lambda file: _joined(mail.mime(file)),
    "office": office,
    "image": image,
    "speech": speech,
}


def main(seconds: str, kind: str, *args: str) -> int:
    signal.setitimer(signal.ITIMER_REAL, float(seconds) + SPARE_SECONDS)  # ends it if the bot was killed
    if kind != "speech":  # whose memory depends on the owner's choice of model
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or numpy, where installed, reserves memory for each core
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
