"""A Word document as it reads with its tracked changes accepted."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from string import ascii_letters
from xml.etree.ElementTree import Element

from .equations import latex
from .numbering import Numbering
from .text import ALIGNMENTS, LOWERED, RAISED, STRUCK, Marks, marked
from .wordxml import is_on, part, value, within

HIDDEN = "[hidden: {}]"
UNREAD = "[picture or object, not read]"
SKIPPED = ("del", "moveFrom", "pPr", "rPr", "Fallback")
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
NOTES = ("footnote", "endnote", "comment")
MOST_COLUMNS = 63  # Word's own limit
SLIGHT_SHIFT = 3  # half points; text is nudged this far only for its looks
# These fonts draw other signs than the characters that are stored.
FONTS = {
    "Symbol": str.maketrans(
        ascii_letters + "£³¹´¸»¥®¬Ö·å°±-+<=>",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥≠×÷≈∞→←√•∑°±-+<=>",
    ),
    "Wingdings": str.maketrans("o¨ûüýþ", "☐☐✗✓☒☑"),
}
UNSHIFTED = {0xF000 + code: code for code in range(0x20, 0x100)}  # where Word keeps those characters


class Document:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._styles = {style.get("styleId", ""): style for style in part(archive, "styles.xml")}
        self._numbering = Numbering(part(archive, "numbering.xml"))
        self._notes: dict[str, dict[str | None, int]] = defaultdict(dict)  # by kind and id: the number

    def read(self) -> Iterator[str]:
        paragraphs = tables = 0
        for block in within(part(self._archive, "document.xml"), "p", "tbl", "altChunk"):
            if block.tag == "tbl":
                tables += 1
                for number, row in enumerate(self._rows(block), 1):
                    yield f"[table {tables}, row {number}] {row}"
            elif text := self._text(block):
                paragraphs += 1
                yield f"[paragraph {paragraphs}] {text}"
        for name in sorted(self._archive.namelist()):
            margin = re.fullmatch(r"word/((header|footer)\d*\.xml)", name)
            if margin and (text := self._text(part(self._archive, margin[1]))):
                yield f"[{margin[2]}] {text}"
        for kind in NOTES:
            for note in part(self._archive, f"{kind}s.xml"):
                # A note that nothing refers to any more went with a deletion.
                if (cited := self._notes[kind].get(note.get("id"))) and (text := self._text(note)):
                    yield f"[{kind} {cited}] {': '.join(filter(None, [note.get('author'), text]))}"

    def _rows(self, table: Element) -> Iterator[str]:
        for row in within(table, "tr"):
            if row.find("trPr/del") is None:
                cells = [""] * min(int(value(row, "trPr/gridBefore", "0")), MOST_COLUMNS)
                for cell in within(row, "tc"):
                    span = min(int(value(cell, "tcPr/gridSpan", "1")), MOST_COLUMNS)
                    cells += [self._text(cell), *[""] * (span - 1)]
                yield " | ".join(cells)

    def _text(self, element: Element) -> str:
        return marked(self._runs(element, ())).strip()

    def _runs(self, element: Element, marks: Marks, font: str = "") -> Iterator[tuple[str, Marks]]:
        if element.tag in SKIPPED:
            return
        if element.tag == "t":
            yield _in_font(element.text or "", font), marks
        elif element.tag == "sym":
            yield _symbol(int(element.get("char", "3F"), 16), element.get("font", "")), marks
        elif element.tag in CHARACTERS:
            yield CHARACTERS[element.tag], marks
        elif (whole := self._whole(element)) is not None:
            yield whole, ()
        else:
            if element.tag == "r":
                fonts = element.find("rPr/rFonts")
                marks, font = self._marks(element), "" if fonts is None else fonts.get("ascii", "")
            elif element.tag == "p" and (label := self._label(element)):
                yield f"{label} ", ()
            for child in element:
                yield from self._runs(child, marks, font)
            if element.tag == "p":
                yield " ", ()
            elif element.tag == "hyperlink" and (target := element.get("target")):
                yield f" ({target})", ()

    def _whole(self, element: Element) -> str | None:
        """What stands for an element that is more than the text inside it."""
        match element.tag:
            case "oMath":
                return f"${text}$" if (text := latex(element)) else ""
            case "tbl":
                return "".join(f"[row: {row}]" for row in self._rows(element))
            case "footnoteReference" | "endnoteReference" | "commentReference":
                kind = element.tag.removesuffix("Reference")
                numbers = self._notes[kind]
                return f"[{kind} {numbers.setdefault(element.get('id'), len(numbers) + 1)}]"
            case "checkBox":
                return "☒" if is_on(value(element, "checked", value(element, "default"))) else "☐"
            case "ddList":
                choices, chosen = element.findall("listEntry"), int(value(element, "result", "0"))
                return "".join(choice.get("val", "") for choice in choices[chosen : chosen + 1])
            case "ruby":
                return "{}({})".format(
                    *("".join(map(self._text, element.findall(tag))) for tag in ("rubyBase", "rt"))
                )
            case "drawing" | "pict" | "object" | "altChunk":
                boxes = within(element, "txbxContent")
                return "".join(f"[text box: {self._text(box)}]" for box in boxes) or UNREAD
        return None

    def _marks(self, run: Element) -> Marks:
        def setting(name: str) -> str:
            return self._setting(run, f"rPr/{name}", "rPr/rStyle")

        marks = [ALIGNMENTS.get(setting("vertAlign"))]
        shift = setting("position")
        if not marks[0] and re.fullmatch(r"-?\d+", shift) and abs(int(shift)) > SLIGHT_SHIFT:
            marks.append(RAISED if int(shift) > 0 else LOWERED)
        if is_on(setting("strike")) or is_on(setting("dstrike")):
            marks.append(STRUCK)
        if is_on(setting("vanish")):
            marks.append(HIDDEN)
        return tuple(filter(None, marks))

    def _label(self, paragraph: Element) -> str:
        id, depth = (
            self._setting(paragraph, f"pPr/numPr/{name}", "pPr/pStyle") for name in ("numId", "ilvl")
        )
        gone = any(paragraph.find(f"pPr/rPr/{change}") is not None for change in ("del", "moveFrom"))
        return "" if gone else self._numbering.next(id, min(int(depth or 0), 8))

    def _setting(self, element: Element, path: str, style_path: str) -> str:
        """Its own, or else that of its style, or of the style which that is based on."""
        style, seen = value(element, style_path), set()
        while not (found := value(element, path)) and style and style in self._styles and style not in seen:
            seen.add(style)
            element = self._styles[style]
            style = value(element, "basedOn")
        return found


def _in_font(text: str, font: str) -> str:
    return text.translate(UNSHIFTED).translate(FONTS[font]) if font in FONTS else text


def _symbol(code: int, font: str) -> str:
    if code not in UNSHIFTED and font not in FONTS:
        return chr(code)
    known = UNSHIFTED.get(code, code) in FONTS.get(font, {})
    return _in_font(chr(code), font) if known else f"[symbol {code:X} of the font {font}]"
