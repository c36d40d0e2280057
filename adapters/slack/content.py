"""All that a message shows, as one text in Slack's markup: its own text, its blocks and its attachments."""

import html
import re
from typing import Any

from ..markdown import table
from .api import Json

_MARKS_OF_A_LINK = {"from_url", "original_url", "is_app_unfurl", "is_share"}
_BAR_OUTSIDE_A_TOKEN = re.compile(r"(<[^<>]*>)|\|")


def written(message: Json) -> str:
    """What its author wrote. An app's `text` is often empty, or only a headline for notifications."""
    text = message.get("text") or ""
    blocks = message.get("blocks") or ()
    # Slack spells rich text out in `text`.
    unspelled = [block for block in blocks if not text or block["type"] != "rich_text"]
    shown = [_block(unspelled)]
    for attachment in message.get("attachments") or ():
        if not any(map(attachment.get, _MARKS_OF_A_LINK)):
            shown.append(_attachment(attachment) if message.get("bot_id") else _pasted_tables(attachment))
    repeated = len(unspelled) == len(blocks) and text in _block([b for b in blocks if "rows" not in b])
    return _lines(*shown) if repeated else _lines(text, *shown)


def shared(message: Json) -> list[tuple[str, str]]:
    """The author's name and the words of each message that this one forwards."""
    shares = []
    for share in message.get("attachments") or ():
        if share.get("is_share"):
            originals = [each.get("message", {}) for each in share.get("message_blocks", ())]
            whole = {
                key: [each for original in originals for each in original.get(key, ())] or share.get(key)
                for key in ("blocks", "attachments")
            }
            words = written({"text": share.get("text"), **whole}) or _attachment(share)
            names = (_literal(file.get("name", "")) for file in share.get("files") or ())
            unread = (f"[A file that the bot cannot open from a forward: {name}]" for name in names)
            shares.append((share.get("author_name", ""), _lines(words, *unread)))
    return shares


def _pasted_tables(attachment: Json) -> str:
    """A person's other attachments are previews of links."""
    return _block([block for block in attachment.get("blocks") or () if "rows" in block])


def _attachment(attachment: Json) -> str:
    fields = [
        ": ".join(str(field[key]) for key in ("title", "value") if field.get(key))
        for field in attachment.get("fields") or ()
    ]
    texts = map(attachment.get, ("pretext", "title", "title_link", "text"))
    return _lines(*texts, *fields, _block(attachment.get("blocks"))) or attachment.get("fallback") or ""


def _block(node: Any) -> str:
    match node:
        case list():
            return _lines(*map(_block, node))
        case {"type": "actions"}:
            return ""
        case {"type": "rich_text_section" | "rich_text_quote" | "rich_text_preformatted", "elements": runs}:
            return "".join(map(_block, runs))
        case {"type": "link", "url": url}:
            return f"<{url}|{_literal(node.get('text', ''))}>"
        case {"type": "user", "user_id": user}:
            return f"<@{user}>"
        case {"type": "channel", "channel_id": channel}:
            return f"<#{channel}>"
        case {"type": "emoji", "name": name}:
            return f":{name}:"
        case {"type": "date", "fallback": str(text)}:
            return _literal(text)
        case {"rows": rows}:
            return table(map(_cell, row) for row in rows)
        case {"type": "raw_number", "value": value} if not node.get("text"):
            return str(value)
        case {"type": "mrkdwn", "text": str(text)}:
            return text
        case {"text": str(text)}:
            return _literal(text)
        case dict():
            return _block([node.get(key) for key in ("text", "fields", "elements")])
    return ""


def _cell(cell: Json | None) -> str:
    return _BAR_OUTSIDE_A_TOKEN.sub(lambda match: match[1] or "\\|", _block(cell))


def _literal(text: str) -> str:
    return html.escape(text, quote=False)


def _lines(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))
