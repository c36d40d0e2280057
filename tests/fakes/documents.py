"""Small real documents, made in memory."""

import io
import zipfile


def saved(save, **options):
    save(file := io.BytesIO(), **options)
    return file.getvalue()


def pdf(*pages, password=None):
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def names(entries):
        return DictionaryObject(
            {NameObject(k): names(v) if isinstance(v, dict) else NameObject(v) for k, v in entries.items()}
        )

    writer = PdfWriter()
    for text in pages:
        page = writer.add_blank_page(595, 842)
        font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
        page[NameObject("/Resources")] = names({"/Font": {"/F1": font}})
        content = ContentStream(None, writer)
        content.set_data(f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET".encode())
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
