"""Bold and italics in Chinese, Japanese and Korean, where no space sets them off.

Markdown takes `**` between a letter and a punctuation mark for plain asterisks, as in 这是**“重点”**内容.
An invisible joiner on the side of the punctuation mark makes them count.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from unicodedata import category, east_asian_width

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_core import StateCore
    from markdown_it.token import Token

_JOINER = "\N{WORD JOINER}"
_SPAN = re.compile(
    r"""(?ms:^[ ]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ ]*(?P=fence)|\Z))  # code holds no markup
    | ``[^`\n](?:[^`\n]|`(?!`))*+`` | `[^`\n]*` | \\.
    | (?P<mark>\*{1,3}+|~~)(?!\s)(?P<words>(?:`[^`\n]*`|(?!(?P=mark)).)++)(?<!\s)(?P=mark)""",
    re.VERBOSE,
)


def mended(markdown: str) -> str:
    """For a platform that reads the Markdown itself."""
    return markdown if markdown.isascii() else _SPAN.sub(_mend, markdown)


def cjk_emphasis(parser: "MarkdownIt") -> None:
    """A plugin for markdown-it, which leaves no joiner in the text."""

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
