"""Turns posts into Discord messages."""

import io
import re
from dataclasses import replace
from typing import Any

import discord

from ...runner.channel import Post
from ..markdown import split_markdown

MESSAGE_CHARACTERS = 2_000
STYLES = {
    "plain": discord.ButtonStyle.secondary,
    "primary": discord.ButtonStyle.primary,
    "danger": discord.ButtonStyle.danger,
}

# Escaping the colon keeps a URL from becoming a link, inside which the other escapes would show.
_MARKUP = re.compile(r"[\\*_~|`<>#\[\]:@+-]|(?<=\d)\.(?=\s)")
_CODE_OR_MENTION = re.compile(r"(?s)(```.*?```|`[^`\n]*`|\\.)|<@[!&]?\d+>|(?<![\w/])@(?:everyone|here)")
# Short enough to fit a message even if every character needs an escape.
_CHUNK = re.compile(r"(?s).{1,990}(?:\s|\Z)|.{1,990}")


def split(post: Post) -> list[Post]:
    if post.file or (post.title and not post.text):
        return [post]
    blank = replace(post, text="", title="", verbatim="", notes=(), buttons=(), notify=())
    parts = [replace(blank, text=text) for text in _texts(post)]

    def add(field: str, value: str) -> None:
        last = parts[-1] if parts else blank
        change: dict[str, Any] = {field: (*last.notes, value) if field == "notes" else value}
        joined = replace(last, **change)
        if (field == "notes" or not getattr(last, field)) and len(_markup(joined)) <= MESSAGE_CHARACTERS:
            parts[-1:] = [joined]
        else:
            parts.append(blank)
            add(field, value)

    for field, values in (("title", [post.title]), ("verbatim", [post.verbatim]), ("notes", post.notes)):
        for value in values:
            for chunk in _CHUNK.findall(value):
                add(field, chunk)
    if post.buttons or post.notify:
        parts[-1:] = [replace(parts[-1] if parts else blank, buttons=post.buttons, notify=post.notify)]
    return parts


def draw(part: Post) -> dict[str, Any]:
    """The arguments for sending a part."""
    people = [discord.Object(person.removeprefix("discord:")) for person in part.notify]
    pings = " ".join(f"<@{person.id}>" for person in people)
    markup = _markup(part)
    content = "\n".join(filter(None, [markup, pings]))
    fits = len(content) <= MESSAGE_CHARACTERS
    drawn = {
        "content": content if fits else pings,
        "embeds": [] if fits else [discord.Embed(description=markup)],
        # Suppressing link previews would hide our embed too. Links inside an embed get no preview.
        "suppress_embeds": fits,
        "view": _buttons(part),
        "allowed_mentions": discord.AllowedMentions(
            everyone=False, roles=False, replied_user=False, users=people
        ),
    }
    if part.file:
        drawn["file"] = discord.File(io.BytesIO(part.file.data), part.file.name)
    return drawn


def shows(message: discord.Message, part: Post) -> bool:
    """Whether a message looks as this part would."""
    drawn = draw(part)
    rows = [row for row in message.components if isinstance(row, discord.ActionRow)]
    return (
        message.content.strip() == drawn["content"].strip()  # Discord trims both
        and [(embed.description or "").strip() for embed in message.embeds]
        == [embed.description.strip() for embed in drawn["embeds"]]
        and [item.custom_id for row in rows for item in row.children] == [b.id for b in part.buttons]
        and [file.size for file in message.attachments] == ([len(part.file.data)] if part.file else [])
    )


def _texts(post: Post) -> list[str]:
    if post.plain:
        return [chunk for chunk in _CHUNK.findall(post.text) if chunk.strip()]
    inert = _CODE_OR_MENTION.sub(lambda match: match[1] or _escape(match[0]), post.text)
    return split_markdown(inert, MESSAGE_CHARACTERS)


def _markup(part: Post) -> str:
    lines = [
        _escape(part.text) if part.plain else part.text,
        part.title.strip() and f"**{_escape(part.title.strip())}**",
        part.verbatim and _verbatim(part.verbatim),
        *(f"-# {_escape(note)}" for note in part.notes if note.strip()),
    ]
    return "\n".join(filter(None, lines))


def _verbatim(text: str) -> str:
    # Three backticks end a code block, and nothing inside one can be escaped. Exactness beats monospace.
    return _escape(text) if "```" in text else f"```\n{text}\n```"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _buttons(part: Post) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in part.buttons:
        view.add_item(discord.ui.Button(custom_id=button.id, label=button.label, style=STYLES[button.style]))
    view.stop()  # so that discord.py keeps nothing: presses are routed by id alone, and survive restarts
    return view
