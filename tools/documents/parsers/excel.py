"""An Excel workbook, cell by cell."""

import io
from collections.abc import Iterator
from itertools import repeat
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

from .text import ALIGNMENTS, STRUCK, Marks, marked

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
ESCAPE = "x005F_"  # how Excel keeps an underscore from starting a character's code


def read(file: io.BytesIO) -> Iterator[str]:
    from openpyxl import load_workbook
    from openpyxl.reader.excel import ExcelReader

    reader: Any = ExcelReader(file, read_only=True, rich_text=True, data_only=True)
    reader.read()
    paths = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    # A workbook that a program wrote has formulas but no results yet.
    unsolved: Any = load_workbook(file, read_only=True, rich_text=True)
    for sheet, formulas in zip(reader.wb.worksheets, unsolved.worksheets, strict=True):
        yield f"[sheet {sheet.title}{'' if sheet.sheet_state == 'visible' else ', hidden'}]"
        sheet.reset_dimensions()  # the stated ones are often wrong
        formulas.reset_dimensions()
        inline = _inline_texts(reader.archive.open(paths[sheet.title]))
        for *rows, texts in zip(sheet.rows, formulas.rows, inline, strict=True):
            cells = (formula if cell.value is None else cell for cell, formula in zip(*rows, strict=True))
            if shown := [_shown(cell, texts.get(cell.column)) for cell in cells if cell.value is not None]:
                yield " | ".join(shown)


def _inline_texts(sheet: IO[bytes]) -> Iterator[dict[int, Element]]:
    """By row and column, the cells' own texts that have marks or escapes, which streaming openpyxl loses."""
    from openpyxl.utils import coordinate_to_tuple

    number = done = 0
    for _, row in iterparse(sheet):
        if row.tag == f"{MAIN}row":
            number, column, texts = int(float(row.get("r", number + 1))), 0, {}
            for cell in row:
                column = coordinate_to_tuple(name)[1] if (name := cell.get("r")) else column + 1
                for text in cell.findall(f"{MAIN}is") if cell.get("t") == "inlineStr" else ():
                    if text.find(f"{MAIN}r") is not None or ESCAPE in text.findtext(f"{MAIN}t", ""):
                        texts[column] = text
            row.clear()
            if number > done:
                yield from repeat({}, number - done - 1)
                yield texts
                done = number


def _shown(cell: Any, inline: Any) -> str:
    from openpyxl.cell.rich_text import CellRichText

    if inline is not None:
        runs: Any = CellRichText.from_tree(inline)
    else:
        runs = cell.value if isinstance(cell.value, list) else [_value(cell)]
    return f"{cell.coordinate}: {marked((str(run), _marks(getattr(run, 'font', cell.font))) for run in runs)}"


def _marks(font: Any) -> Marks:
    return tuple(filter(None, [ALIGNMENTS.get(font.vertAlign), STRUCK if font.strike else None]))


def _value(cell: Any) -> str:
    value = cell.value
    if cell.is_date:
        return str(value).removesuffix(" 00:00:00")
    if type(value) in (int, float):
        return f"{value * 100:.15g}%" if cell.number_format.endswith("%") else f"{value:.15g}"
    return str(getattr(value, "text", value))  # an array formula is an object
