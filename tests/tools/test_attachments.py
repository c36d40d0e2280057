import asyncio
import datetime
import io
import os
import random
import subprocess

import openpyxl
import psutil
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from PIL import Image

from fakes import documents
from fakes.context import call
from fakes.platform import until
from sayso.runner.tool import ToolError
from sayso.tools.files import read_file
from sayso.tools.files.attachments import AttachmentSettings, attachment_reader

pytestmark = pytest.mark.slow  # each file is parsed in a new process


@pytest.fixture
def attach(ctx):
    def attach(name, data, media_type="application/octet-stream", **settings):
        return attachment_reader(AttachmentSettings(**settings))(name, media_type, data, ctx)

    return attach


def body(result):
    return result.text.split("\n")[1:]


async def test_an_attachment_is_saved_and_stays_outside_text(ctx, attach):
    result = await attach("notes.txt", b"one\n\ntwo")
    assert result.text == "[saved as attachments/notes.txt]\n[line 1] one\n[line 3] two"
    later = await call(read_file, ctx, path="attachments/notes.txt")
    assert later.text == "one\n\ntwo"
    assert result.outside == later.outside == ("attachment notes.txt",)


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("../../.bashrc", "bashrc"),
        ("C:\\Users\\Q3 report.csv", "Q3_report.csv"),
        ("-rf $(x)\n\u202e.txt", "rf___x___.txt"),
        ("..", "file"),
        ("", "file"),
        ("请" * 300 + ".txt", "请" * 48 + ".txt"),
    ],
)
async def test_any_name_becomes_a_safe_one(ctx, attach, name, safe):
    await attach(name, b"hi")
    assert os.listdir(ctx.workspace / "attachments") == [safe]


async def test_a_namesake_replaces_nothing_and_a_repeat_adds_nothing(ctx, attach):
    for data in (b"one", b"two", b"one", b"two"):
        await attach("a.txt", data)
    assert sorted(path.read_bytes() for path in (ctx.workspace / "attachments").iterdir()) == [b"one", b"two"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_csv_arrives_as_written(attach, encoding):
    result = await attach("a.csv", "name;sum\r\nMüller;1.234,50 €\r\n".encode(encoding))
    assert body(result) == ["[line 1] name;sum", "[line 2] Müller;1.234,50 €"]


@pytest.mark.parametrize(("text", "encoding"), [("Müller;12 €", "cp1252"), ("Привет, как дела", "cp1251")])
async def test_a_legacy_encoding_is_read_and_named(attach, text, encoding):
    notice, line = body(await attach("a.csv", text.encode(encoding)))
    assert f"Read as {encoding}" in notice
    assert line == f"[line 1] {text}"


async def test_a_pdf_has_page_references_whatever_its_name(attach):
    result = await attach("scan", documents.pdf("Offer", "", "Total 12"))
    assert body(result) == [
        "[page 1]",
        "Offer",
        "[page 2]",
        "(No text. It may be a scan.)",
        "[page 3]",
        "Total 12",
    ]


async def test_word_has_paragraph_and_table_references(attach):
    result = await attach("a.docx", documents.word("Offer", "", [["Item", "Price"], ["Desk", "120"]], "End"))
    assert body(result) == [
        "[paragraph 1] Offer",
        "[table 1, row 1] Item | Price",
        "[table 1, row 2] Desk | 120",
        "[paragraph 2] End",
    ]


async def test_word_reads_with_changes_accepted_and_with_its_footnotes(attach):
    changed = "<t>Pay </t><del><delText>10</delText></del><moveFrom><t>5</t></moveFrom><ins><t>20</t></ins>"
    data = documents.archive(
        {
            "word/document.xml": f"<document><sdt><p>{changed}</p></sdt></document>",
            "word/footnotes.xml": "<footnotes><p><t>Net</t></p></footnotes>",
        }
    )
    assert body(await attach("a.docx", data)) == ["[paragraph 1] Pay 20", "[footnotes] Net"]


async def test_excel_has_sheet_and_cell_references(attach):
    cells = {"B3": "007", "C3": 0, "AA3": 0.1 + 0.2, "B5": datetime.date(2024, 2, 1), "C5": 1234567890123}
    assert body(await attach("a.xlsx", documents.excel(Costs=cells, Empty={}))) == [
        "[sheet Costs]",
        "B3: 007 | C3: 0 | AA3: 0.3",
        "B5: 2024-02-01 | C5: 1234567890123",
        "[sheet Empty]",
    ]


async def test_excel_hides_no_error_formula_or_distant_cell(attach):
    book = openpyxl.Workbook()
    book.active.append([0.15, "=A1*2", "#DIV/0!"])
    book.active["A1"].number_format = "0%"
    book.active["XFD9999"] = "far"
    result = await attach("a.xlsx", documents.saved(book.save))
    assert body(result)[1:] == ["A1: 15% | B1: =A1*2 | C1: #DIV/0!", "XFD9999: far"]


async def test_a_photo_is_made_small_upright_and_free_of_metadata(attach):
    exif = Image.Exif()
    exif[0x0112] = 6  # the camera was held on its side
    photo = documents.saved(Image.new("RGB", (3136, 1000)).save, format="JPEG", exif=exif)
    [image] = (await attach("photo.jpg", photo)).images
    shown = Image.open(io.BytesIO(image.data))
    assert (image.media_type, shown.size, dict(shown.getexif())) == ("image/jpeg", (500, 1568), {})


async def test_an_image_that_does_not_compress_is_bounded_too(attach):
    noise = Image.frombytes("RGB", (800, 800), random.Random(0).randbytes(3 * 800 * 800))
    [image] = (await attach("noise.png", documents.saved(noise.save, format="PNG"))).images
    assert len(image.data) <= 2**20


BAD = {
    "empty.txt": (lambda: b"", "is empty"),
    "huge.txt": (lambda: bytes(20 * 2**20 + 1), "limit of 20 MB"),
    "program.bin": (lambda: b"\x7fELF\0\0", "not text.*saved as attachments/program.bin"),
    "cut.pdf": (lambda: documents.pdf("a")[:200], "corrupt"),
    "locked.pdf": (lambda: documents.pdf("a", password="x"), "needs a password"),
    "text.docx": (lambda: b"not a document", "corrupt"),
    "cut.png": (lambda: b"\x89PNG\r\n", "corrupt"),
    "old.doc": (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "old format"),
    "files.zip": (lambda: documents.archive({"a": "b"}), "an archive"),
}
BOMBS = {
    "bomb.docx": (lambda: documents.archive({"word/document.xml": bytes(201 * 2**20)}), "unpacks to more"),
    "bomb.png": (lambda: documents.saved(Image.new("1", (12_000, 12_000)).save, format="PNG"), "megapixels"),
    "wide.docx": (
        lambda: documents.archive({"word/document.xml": b"<a>" + b"<b/>" * 40_000_000}),
        "memory|corrupt",
    ),
}


@pytest.mark.parametrize("name", [*BAD, *(pytest.param(name, marks=pytest.mark.slow) for name in BOMBS)])
async def test_a_bad_file_gets_a_clear_message(attach, name):
    make, reason = (BAD | BOMBS)[name]
    with pytest.raises(ToolError, match=f"{name} .*({reason})"):
        await attach(name, make())


@pytest.mark.parametrize(
    ("module", "name", "extra"), [("pypdf", "a.pdf", "documents"), ("faster_whisper", "a.ogg", "voice")]
)
async def test_a_missing_extra_is_named(attach, tmp_path, monkeypatch, module, name, extra):
    (tmp_path / f"{module}.py").write_text("raise ModuleNotFoundError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(ToolError, match=f"needs the '{extra}' extra"):
        await attach(name, b"data")


async def test_a_parser_that_hangs_is_ended(attach, tmp_path, monkeypatch):
    (tmp_path / "faster_whisper.py").write_text("import time; time.sleep(100)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    before = set(psutil.Process().children())
    with pytest.raises(ToolError, match=r"more than 0\.2 seconds"):
        await attach("a.ogg", b"data", transcribe_seconds=0.2)
    assert set(psutil.Process().children()) <= before


async def test_long_transcriptions_hold_up_no_other_file(attach, tmp_path, monkeypatch):
    (tmp_path / "faster_whisper.py").write_text("import time; time.sleep(100)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    before = set(psutil.Process().children())
    notes = [asyncio.create_task(attach(f"{number}.ogg", b"data")) for number in range(4)]
    try:
        await until(lambda: len(set(psutil.Process().children()) - before) >= 2)
        assert (await attach("a.png", documents.saved(Image.new("1", (1, 1)).save, format="PNG"))).images
        assert len(set(psutil.Process().children()) - before) == 2
    finally:
        for note in notes:
            note.cancel()
        await asyncio.wait(notes)


@pytest.fixture
async def provider():
    async def transcribe(request):
        form = await request.post()
        if request.headers["Authorization"] != "Bearer right":
            return web.json_response({"error": request.headers["Authorization"]}, status=401)
        file = form["file"].file
        with file:
            return web.json_response(
                {"text": f"{form['model']} {form['file'].filename} {file.read().decode()}"}
            )

    app = web.Application()
    app.router.add_post("/v1/audio/transcriptions", transcribe)
    async with TestServer(app) as server:
        yield str(server.make_url("/v1"))


async def test_a_provider_transcribes_a_voice_note(attach, provider):
    result = await attach(
        "voice", b"sound", "audio/ogg; codecs=opus", transcribe_url=provider, transcribe_key="right"
    )
    assert body(result) == ["[transcript] whisper-1 audio.ogg sound"]


async def test_a_refused_key_is_reported_without_being_shown(attach, provider):
    with pytest.raises(ToolError, match=r"401\. Check attachments\.transcribe_key") as raised:
        await attach("voice.ogg", b"sound", transcribe_url=provider, transcribe_key="hunter2")
    assert "hunter2" not in str(raised.value)


@pytest.mark.skipif("WHISPER_MODEL" not in os.environ, reason="WHISPER_MODEL names no faster-whisper folder")
async def test_local_whisper_transcribes_a_real_voice_note(attach):
    import av

    speak = ["espeak-ng", "-s", "130", "--stdout", "Please send the report on Monday morning."]
    spoken = await asyncio.to_thread(subprocess.check_output, speak)
    with av.open(io.BytesIO(spoken)) as wave, av.open(note := io.BytesIO(), "w", "ogg") as ogg:
        stream = ogg.add_stream("libopus", rate=48_000)
        for frame in [*wave.decode(audio=0), None]:
            ogg.mux(stream.encode(frame))
    model = os.environ["WHISPER_MODEL"]
    result = await attach("voice.oga", note.getvalue(), "audio/ogg", whisper_model=model)
    assert "monday morning" in result.text.lower()
    with pytest.raises(ToolError, match="corrupt"):
        await attach("noise.ogg", b"not sound", whisper_model=model)
