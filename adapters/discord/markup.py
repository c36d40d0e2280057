"""Discord's dialect of Markdown: how to say a thing literally in it, and how to do without what it lacks."""

import re

# No more than it takes, since a phone copies a message with its backslashes.
_MARKUP = re.compile(
    r"""[\\*_~|`<\[\]]
    | (?<!\S)[-+#>]  # a list, a heading or a quote
    | (?<=\d)\.(?=\s)  # a numbered list
    | :(?=//|[\w+-]+:)  # an emoji, or a link, inside which the other escapes would show
    | @(?=everyone|here)""",
    re.VERBOSE,
)
_FOREIGN = re.compile(
    r"""(?P<code>(?s:```.*?```|\\.)|`[^`\n]*`)
    | (?P<table>^\|.*\n\|[ :|]*-[ :|-]*$(?:\n\|.*)*)
    | (?P<heading>^\#{4,6}[ ])
    | (?P<mention><@[!&]?\d+>|(?<![\w/])@(?:everyone|here))""",
    re.VERBOSE | re.MULTILINE,
)
_CELL = re.compile(r"(?:`[^`]*`|\\.|[^|])+")


def literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def monospace(text: str) -> str:
    # Three backticks end a code block, and nothing inside one can be escaped. Exactness beats monospace.
    return literal(text) if "```" in text else f"```\n{text}\n```"


def from_markdown(text: str) -> str:
    """Mentions become text, tables become lists, and headings stop at the third level."""
    return _FOREIGN.sub(_translate, text)


def _translate(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "table":
            head, _, *rows = map(_joined_cells, match[0].split("\n"))
            lines = [f"**{head.replace('**', '')}**"] if head else []
            return from_markdown("\n".join(lines + [f"- {row}" for row in rows]))
        case "heading":
            return "### "
        case "mention":
            return literal(match[0])
    return match[0]


def _joined_cells(row: str) -> str:
    """An empty cell keeps its place, so that the others stay in their columns."""
    cells = [cell.strip() for cell in _CELL.findall(row.rstrip())]
    return " · ".join(cell or "\N{EN DASH}" for cell in cells) if any(cells) else ""
