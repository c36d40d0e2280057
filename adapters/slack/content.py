"""All that a message shows, as one text in Slack's markup: its own text, its blocks and its attachments."""

from typing import Any

from .api import Json

_MARKS_OF_A_LINK = {"from_url", "original_url", "is_app_unfurl", "is_share"}


def written(message: Json) -> str:
    """What its author wrote. An app's `text` is often empty, or only a headline for notifications."""
    text = message.get("text") or ""
    # Slack spells rich text out in `text`.
    blocks = [block for block in message.get("blocks") or () if not text or block["type"] != "rich_text"]
    shown = [_block(blocks)]
    if message.get("bot_id"):  # a person's attachments are shares and unfurls
        attachments = message.get("attachments") or ()
        shown += [_attachment(each) for each in attachments if not any(map(each.get, _MARKS_OF_A_LINK))]
    return _lines(*shown) if text in shown[0] else _lines(text, *shown)


def shared(message: Json) -> list[tuple[str, str]]:
    """The author's name and the words of each message that this one forwards."""
    shares = []
    for share in message.get("attachments") or ():
        if share.get("is_share"):
            originals = [each.get("message", {}) for each in share.get("message_blocks", ())]
            blocks = [block for original in originals for block in original.get("blocks", ())]
            words = written({"text": share.get("text"), "blocks": blocks}) or _attachment(share)
            shares.append((share.get("author_name", ""), words))
    return shares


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
        case {"type": "mrkdwn", "text": str(text)}:
            return text
        case {"text": str(text)}:
            return _literal(text)
        case dict():
            return _block([node.get(key) for key in ("text", "fields", "elements", "rows")])
    return ""


def _literal(text: str) -> str:
    return text.replace("<", "&lt;").replace(">", "&gt;")


def _lines(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))
