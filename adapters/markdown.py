"""Makes Markdown fit for a chat: splits it into messages, writes tables, and mends emphasis."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING
from unicodedata import category, east_asian_width

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token

_LINE = re.compile(r".*\n|.+")
_OPENING = re.compile(r"(?P<indent>[ \t]*)(?P<fence>`{3,}(?=[^`]*\Z)|~{3,})")
# The best places to cut come first. Inside a line, the rest must not begin like a fence.
_CUTS = [re.compile(f"(?s).*{cut}") for cut in (r"\n", r"[.!?] (?=[^\s`~])", r" (?=[^\s`~])", r"(?=[^\s`~])")]
_JOINER = "\N{WORD JOINER}"
_SPAN = re.compile(
    r"""(?ms:^[ ]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ ]*(?P=fence)|\Z))  # code holds no markup
    | ``[^`\n](?:[^`\n]|`(?!`))*+`` | `[^`\n]*` | \\.
    | (?P<mark>\*{1,3}+|~~)(?!\s)(?P<words>(?:`[^`\n]*`|(?!(?P=mark)).)++)(?<!\s)(?P=mark)""",
    re.VERBOSE,
)


def split_markdown(text: str, limit: int) -> list[str]:
    """Parts of at most `limit` characters, none blank.

    Paragraphs and code blocks stay whole where they fit. A code block that does not is closed at the end
    of each part, and opened again with its language in the next.
    """
    parts: list[list[str]] = []
    room = 0
    for opening, body, closing in _blocks(text, longest_fence=limit // 3):
        for piece in _pieces(opening, body, closing, limit):
            if len(piece.rstrip("\n")) > room or not parts:
                parts.append([])
                room = limit
            parts[-1].append(piece)
            room -= len(piece)
    return [part for pieces in parts if (part := "".join(pieces).strip("\n")).strip()]


def split_literal(text: str, limit: int) -> list[str]:
    """Pieces that join back into the text, ending at a line or a word where they can. `limit` is over 1."""
    return re.findall(rf"(?s).{{1,{limit}}}\Z|.{{1,{limit - 1}}}\n|.{{1,{limit - 1}}} |.{{{limit}}}", text)


def table(rows: Iterable[Iterable[str]]) -> str:
    """A line for each row. An empty cell keeps its place, so that the others stay in their columns."""
    return "\n".join(f"| {' | '.join(' '.join(cell.split()) for cell in row)} |" for row in rows)


def _blocks(text: str, longest_fence: int) -> Iterator[tuple[str, str, str]]:
    """Each code block as its opening line, body and closing line; each paragraph as a body alone."""
    opening = closing = fence = ""
    body: list[str] = []
    for line in _LINE.findall(text):
        if opening:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                yield opening, "".join(body), closing
                opening, body = "", []
            else:
                body.append(line)
        elif len(line) <= longest_fence and (match := _OPENING.match(line)):
            yield "", "".join(body), ""
            opening, closing, fence, body = line.rstrip("\n") + "\n", match[0] + "\n", match["fence"], []
        else:
            body.append(line)
            if line.isspace():
                yield "", "".join(body), ""
                body = []
    yield opening, "".join(body), closing if opening else ""


def _pieces(opening: str, body: str, closing: str, limit: int) -> Iterator[str]:
    room = limit - len(opening) - len(closing)
    start = 0
    while True:
        end = len(body) if len(body) - start <= room else _cut(body, start, start + room)
        piece = body[start:end]
        if opening and piece and not piece.endswith("\n"):
            piece += "\n"
        yield opening + piece + closing
        if end == len(body):
            return
        start = end


def _cut(text: str, start: int, end: int) -> int:
    for cut in _CUTS:
        match = cut.match(text, start, end)
        if match and match.end() > start:
            return match.end()
    return end


def mended(markdown: str) -> str:
    """Keeps bold and italics in Chinese, Japanese and Korean, where no space sets them off.

    Markdown takes `**` between a letter and a punctuation mark for plain asterisks, as in 这是**“重点”**内容.
    An invisible joiner on the side of the punctuation mark makes them count.
    """
    return markdown if markdown.isascii() else _SPAN.sub(_mend, markdown)


def cjk_emphasis(parser: "MarkdownIt") -> None:
    """`mended` as a plugin for markdown-it, which leaves no joiner in the text."""

    def add(state: "StateCore") -> None:
        for token in _inline(state):
            token.content = mended(token.content)

    def remove(state: "StateCore") -> None:
        for token in _inline(state):
            for child in token.children or ():
                child.content = child.content.replace(_JOINER, "")

    parser.core.ruler.before("inline", "add_joiners", add)
    parser.core.ruler.after("inline", "remove_joiners", remove)


def _inline(state: "StateCore") -> Iterator["Token"]:
    return (token for token in state.tokens if token.type == "inline" and not token.content.isascii())


def _mend(span: re.Match[str]) -> str:
    if not (mark := span["mark"]):
        return span[0]
    words, text = span["words"], span.string
    before, after = text[max(0, span.start() - 1) : span.start()], text[span.end() : span.end() + 1]
    return f"{mark}{_joiner(before, words[0])}{words}{_joiner(after, words[-1])}{mark}"


def _joiner(outside: str, inside: str) -> str:
    stranded = outside.isalnum() and category(inside)[0] in "PS"
    return _JOINER if stranded and {*map(east_asian_width, outside + inside)} & {"W", "F", "H"} else ""
