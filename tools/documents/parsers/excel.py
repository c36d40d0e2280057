"""An Excel workbook, cell by cell."""

import io
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

from .text import ALIGNMENTS, STRUCK, Marks, marked


def read(file: io.BytesIO) -> Iterator[str]:
    from openpyxl import load_workbook

    # Its streaming reader does not pass on `rich_text` to cells that hold their own text.
    streaming: Any = import_module("openpyxl.worksheet._read_only")
    streaming.WorkSheetParser = partial(streaming.WorkSheetParser, rich_text=True)
    # A workbook that a program wrote has formulas but no results yet.
    books: list[Any] = [
        load_workbook(file, read_only=True, rich_text=True, data_only=results) for results in (True, False)
    ]
    for sheet, formulas in zip(*(book.worksheets for book in books), strict=True):
        yield f"[sheet {sheet.title}{'' if sheet.sheet_state == 'visible' else ', hidden'}]"
        sheet.reset_dimensions()  # the stated ones are often wrong
        formulas.reset_dimensions()
        for rows in zip(sheet.rows, formulas.rows, strict=True):
            cells = (formula if cell.value is None else cell for cell, formula in zip(*rows, strict=True))
            if shown := [f"{cell.coordinate}: {_shown(cell)}" for cell in cells if cell.value is not None]:
                yield " | ".join(shown)


def _shown(cell: Any) -> str:
    runs = cell.value if isinstance(cell.value, list) else [_value(cell)]
    return marked((str(run), _marks(getattr(run, "font", cell.font))) for run in runs)


def _marks(font: Any) -> Marks:
    return tuple(filter(None, [ALIGNMENTS.get(font.vertAlign), STRUCK if font.strike else None]))


def _value(cell: Any) -> str:
    value = cell.value
    if cell.is_date:
        return str(value).removesuffix(" 00:00:00")
    if type(value) in (int, float):
        return f"{value * 100:.15g}%" if cell.number_format.endswith("%") else f"{value:.15g}"
    return str(getattr(value, "text", value))  # an array formula is an object
