"""Posts and forms as Block Kit."""

import html
import re
from dataclasses import replace

from ...runner.channel import Button, Form, Post
from ..markdown import split_markdown
from .api import Json

TEXT_CHARACTERS = 8_000  # of Slack's 12,000: `_defuse` can add one character to every two
NOTE_CHARACTERS = 2_000  # of 3,000, likewise
PREVIEW_CHARACTERS = 500  # of 4,000: escaping can turn one character into five

# Where a ping begins: <@U012AB>, <!channel>, a Markdown link to either, or a bare @here.
_PING = re.compile(
    r"(?:<|\]\(|\]: )(?=@|!(?:here|channel|everyone|group|subteam))|(?<!\w)@(?=(?:here|channel|everyone)\b)",
    re.IGNORECASE,
)


def split(post: Post) -> list[Post]:
    if post.file:
        return [post]
    blank = replace(post, text="", title="", verbatim="", notes=(), buttons=(), notify=())
    texts = _cut(post.text, TEXT_CHARACTERS) if post.plain else split_markdown(post.text, TEXT_CHARACTERS)
    parts = [replace(blank, text=text) for text in texts if text.strip()] or [blank]
    parts[-1] = replace(parts[-1], title=post.title)
    for verbatim in _cut(post.verbatim, TEXT_CHARACTERS):
        if parts[-1].verbatim or len(parts[-1].text) + len(verbatim) > TEXT_CHARACTERS:
            parts.append(blank)
        parts[-1] = replace(parts[-1], verbatim=verbatim)
    for notes in _cut("\n".join(post.notes), NOTE_CHARACTERS):
        if parts[-1].notes:
            parts.append(blank)
        parts[-1] = replace(parts[-1], notes=tuple(notes.split("\n")))
    parts[-1] = replace(parts[-1], buttons=post.buttons, notify=post.notify)
    return parts


def draw(part: Post) -> Json:
    """The arguments that posting, editing and whispering a part have in common."""
    blocks: list[Json] = []
    notes = "\n".join(part.notes)
    pings = " ".join(f"<@{person[6:]}>" for person in part.notify if re.fullmatch(r"slack:\w+", person))
    if part.text and part.plain:
        blocks.append(_literal("rich_text_section", part.text))
    elif part.text:
        blocks.append({"type": "markdown", "text": _defuse(part.text)})
    if part.title:
        blocks.append(_literal("rich_text_section", part.title, style={"bold": True}))
    if part.verbatim:
        blocks.append(_literal("rich_text_preformatted", part.verbatim))
    if notes:
        blocks.append({"type": "context", "elements": [_plain(_defuse(notes))]})
    if pings:
        blocks.append({"type": "context", "elements": [{"type": "mrkdwn", "text": pings}]})
    if part.buttons:
        blocks.append({"type": "actions", "elements": [_button(*pair) for pair in enumerate(part.buttons)]})
    preview = (part.text or part.title or part.verbatim or notes or "…")[:PREVIEW_CHARACTERS]
    text = f"{pings} {html.escape(_defuse(preview), quote=False)}".strip()
    return {"blocks": blocks, "text": text, "parse": "none"}


def modal(form: Form, context: str) -> Json:
    field: Json = {"type": "plain_text_input", "action_id": "text", "multiline": True}
    if form.value:
        field["initial_value"] = form.value
    return {
        "type": "modal",
        "callback_id": form.button,
        "private_metadata": context,
        "title": _plain(form.title),
        "submit": _plain("Submit"),
        "blocks": [
            {
                "type": "input",
                "block_id": "text",
                "optional": True,
                "label": _plain(form.label),
                "element": field,
            }
        ],
    }


def _defuse(text: str) -> str:
    """Break each ping with an invisible joiner, which unlike an entity also reads right in a code block."""
    return _PING.sub("\\g<0>\N{WORD JOINER}", text)


def _cut(text: str, limit: int) -> list[str]:
    """Pieces that join back into the text, ending at a line or a word where they can."""
    return re.findall(rf"(?s).{{1,{limit}}}\Z|.{{1,{limit - 1}}}\n|.{{1,{limit - 1}}} |.{{{limit}}}", text)


def _literal(kind: str, text: str, **style: Json) -> Json:
    element = {"type": kind, "elements": [{"type": "text", "text": text, **style}]}
    return {"type": "rich_text", "elements": [element]}


def _plain(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}


def _button(position: int, button: Button) -> Json:
    drawn = {"type": "button", "action_id": str(position), "value": button.id, "text": _plain(button.label)}
    return drawn if button.style == "plain" else drawn | {"style": button.style}
