"""A saved mail. A web page that is saved as one file has the same form."""

import io
from collections.abc import Iterable, Iterator, Mapping

from . import page
from .text import Unreadable


def mime(file: io.BytesIO) -> Iterator[str]:
    import email.policy

    from w3lib.encoding import html_to_unicode

    message = email.message_from_binary_file(file, policy=email.policy.default)
    text = ""
    if body := message.get_body(("html", "plain")):
        content = body.get_payload(decode=True)
        assert isinstance(content, bytes)
        _, text = html_to_unicode(f"text/plain; charset={body.get_content_charset()}", content)
        text = page.read(text) if body.get_content_subtype() == "html" else text
    headers = {name: message[name] for name in ("From", "To", "Cc", "Date", "Subject")}
    attached = (part for part in message.walk() if part.is_attachment())
    return _letter(headers, (part.get_filename() for part in attached), text)


def outlook(file: io.BytesIO) -> Iterator[str]:
    from oxmsg.domain import constants
    from oxmsg.message import Message

    message = Message.load(file.getvalue())
    fields = message.properties
    text = page.read(html) if (html := message.html_body) else message.body or ""
    if not text and fields.binary_prop_value(constants.PID_RTF_COMPRESSED):
        raise Unreadable("its text is only in Outlook's Rich Text. Paste the text, or save it as PDF.")
    headers = {
        "From": message.sender,
        "To": fields.str_prop_value(constants.PID_DISPLAY_TO),
        "Cc": fields.str_prop_value(constants.PID_DISPLAY_CC),
        "Date": sent if (sent := message.sent_date) and sent.year > 1601 else None,  # which is zero there
        "Subject": message.subject,
    }
    return _letter(headers, (attachment.file_name for attachment in message.attachments), text)


def _letter(headers: Mapping[str, object], attached: Iterable[str | None], text: str) -> Iterator[str]:
    yield from (f"{name}: {shown}" for name, value in headers.items() if (shown := _line(value)))
    yield from (f"Attached, and not read: {_line(name) or 'an item with no name'}" for name in attached)
    yield "\n" + text.replace("\r\n", "\n").rstrip("\0")


def _line(value: object) -> str:
    return " ".join(str(value or "").replace("\0", "").split())
