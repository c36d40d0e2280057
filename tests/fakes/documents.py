"""Small real documents, made in memory."""

import io
import struct
import zipfile


def saved(save, **options):
    save(file := io.BytesIO(), **options)
    return file.getvalue()


def pdf(*pages, password=None, turned=False):
    """A page is a text, or a list of (x, y, text) or (x, y, text, font size), drawn in that order."""
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def names(entries):
        return DictionaryObject(
            {NameObject(k): names(v) if isinstance(v, dict) else NameObject(v) for k, v in entries.items()}
        )

    def drawn(x, y, text, size=12):
        matrix = f"0 1 -1 0 {800 - y} {x}" if turned else f"1 0 0 1 {x} {y}"
        return f"BT /F1 {size} Tf {matrix} Tm ({text}) Tj ET"

    writer = PdfWriter()
    for texts in pages:
        page = writer.add_blank_page(595, 842)
        font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
        page[NameObject("/Resources")] = names({"/Font": {"/F1": font}})
        content = ContentStream(None, writer)
        placed = [(72, 720, texts)] if isinstance(texts, str) else texts
        content.set_data("\n".join(drawn(*each) for each in placed).encode())
        page.replace_contents(content)
    if password:
        writer.encrypt(password)
    return saved(writer.write)


def word(*blocks):
    """A text is a paragraph, and a list of rows is a table."""
    import docx

    document = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
        else:
            table = document.add_table(0, len(block[0]))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
    return saved(document.save)


def word_xml(body, **parts):
    """From the XML of its body and of its other parts, for what `word` cannot write."""
    spaces = (
        'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
        'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
    )
    parts["document"] = f"<body>{body}</body>"
    return archive({f"word/{name}.xml": f"<{name} {spaces}>{xml}</{name}>" for name, xml in parts.items()})


def excel(**sheets):
    """Each sheet maps cells, such as "B3", to values."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for cell, value in cells.items():
            sheet[cell] = value
    return saved(book.save)


def archive(entries):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, data in entries.items():
            zipped.writestr(name, data)
    return file.getvalue()


def compound(streams):
    """The container of old Office files, locked new ones and Outlook messages, with streams under 4 kB."""
    end, none = 0xFFFFFFFE, 0xFFFFFFFF

    def padded(data, size):
        return data + bytes(-len(data) % size)

    def chain(table, data, size):
        start, count = len(table), -(-len(data) // size)
        table += [*range(start + 1, start + count), end]
        return start

    def entry(name, kind, sibling, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", name, len(name), kind, 1, none, sibling, child, start, size)

    def sector(table):
        return struct.pack("<128I", *table, *[none] * (128 - len(table)))

    small, small_table, entries = b"", [], b""
    for number, (name, data) in enumerate(streams.items(), 1):
        sibling = number + 1 if number < len(streams) else none
        entries += entry(name, 2, sibling, none, chain(small_table, data, 64), len(data))
        small += padded(data, 64)
    table = [0xFFFFFFFD, end]  # the two tables themselves
    entries = entry("Root Entry", 5, none, 1, chain(table, small, 512), len(small)) + entries
    layout = (0x3E, 3, 0xFFFE, 9, 6, 1, chain(table, entries, 512), 4096, 1, 1, end, 0, 0)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x2I4x6I", *layout) + b"\xff" * 432
    return header + sector(table) + sector(small_table) + padded(small, 512) + padded(entries, 512)


def outlook(**fields):
    """A .msg file."""
    ids = {"subject": 0x0037, "sender": 0x0C1F, "to": 0x0E04, "body": 0x1000, "html": 0x1013, "rtf": 0x1009}
    streams, listing = {}, bytes(32)
    for name, value in fields.items():
        kind, data = (0x001F, value.encode("utf-16-le")) if isinstance(value, str) else (0x0102, value)
        streams[f"__substg1.0_{ids[name]:04X}{kind:04X}"] = data
        listing += struct.pack("<2HIQ", kind, ids[name], 6, len(data))
    return compound(streams | {"__properties_version1.0": listing})
