"""Tells a sender's own words from the mail that they quote or pass on."""

import re
from itertools import groupby

_REPLY_SUBJECT = re.compile(r"(re|aw|sv|vs|antw|odp|res|ynt|r|ответ|回复|答复|回覆) ?[:：]", re.IGNORECASE)
_FORWARD_SUBJECT = re.compile(
    r"\[?(fwd?|wg|tr|rv|enc|i|vb|vl|pd|doorst|[iİ]lt|пересл|转发|轉寄|転送|전달) ?[:：]", re.IGNORECASE
)
_FROM = (
    "From|Von|De|De la|Da|Van|Från|Fra|Od|Lähettäjä|Feladó|Kimden|Dari|Từ"
    "|От|Від|Από|מאת|من|จาก|差出人|发件人|寄件者|보낸 사람"
)
_COLON = r"[ \xa0]?[:：]\*?"
_LABEL = rf"\*?[^\W\d][^\n:：]{{0,24}}{_COLON}"
# Outlook puts the old mail's headers above its text, in the sender's language. In one that is not listed,
# they show as a labelled address, a labelled time and one more label.
_HEADERS = re.compile(
    rf"^(?:\*?(?:{_FROM}){_COLON}|{_LABEL}(?=.*@)(?=.*\n.*\d:\d\d.*\n{_LABEL}))"
    rf"(?P<author>.*)\n(?:{_LABEL}.*\n?)+",
    re.IGNORECASE | re.MULTILINE,
)
_RULE = re.compile(r"_{5,}|-{2,}[^-]+-{2,}")  # the line above those headers
_FORWARD_LINE = re.compile(r"^-+ ?Forwarded message", re.IGNORECASE | re.MULTILINE)


def letters(text: str) -> int:
    """A length that quoting, wrapping, markup and rewritten links leave as it is."""
    return sum(map(str.isalnum, re.sub(r"(https?://|mailto:)[^\s<>()]+", "", text)))


def is_reply(subject: str) -> bool:
    return bool(_REPLY_SUBJECT.match(subject))


def without_history(text: str, bot: str, sent: int) -> str:
    """Takes away the bot's mail, which had `sent` letters, from the end of a reply.

    It stays if it has an answer under it, or has grown because the sender wrote inside it. Outlook marks no
    quoted line, so there it also stays if `sent` is 0, for unknown.
    """
    if (headers := _HEADERS.search(text)) and bot in headers["author"].lower():
        if letters(text[headers.end() :]) > sent:
            return text
        *above, last = text[: headers.start()].rstrip().split("\n")
        return "\n".join(above if _RULE.fullmatch(last) else [*above, last]).strip() or text
    lines = text.split("\n")
    end = max((number for number, line in enumerate(lines) if line.startswith(">")), default=-1) + 1
    if not end or next(filter(str.strip, lines[end:]), "--").strip() != "--":  # at most a signature follows
        return text
    start = end
    while start and (lines[start - 1].startswith(">") or not lines[start - 1].strip()):
        start -= 1
    above, quote = lines[:start], list(filter(str.strip, lines[start:end]))
    if _introduces(bot, "".join(above[-1:])):
        above = above[:-1]
    elif _introduces(bot, quote[0]):
        quote = quote[1:]
    elif _introduces(bot, "".join(above[-2:])):  # wrapped
        above = above[:-2]
    else:
        return text
    return text if 0 < sent < letters("\n".join(quote)) else "\n".join(above).strip() or text


def passes_on(subject: str, text: str, bot: str | None) -> bool:
    """Whether a mail shows signs of another's words. Quoting `bot`, which it answers, is none."""
    if _FORWARD_SUBJECT.match(subject) or _FORWARD_LINE.search(text) or _HEADERS.search(text):
        return True
    runs = groupby(filter(str.strip, text.split("\n")), lambda line: line.startswith(">"))
    above, ours = "", False  # of a quote with answers between its lines, only the start is introduced
    for quoted, (first, *rest) in runs:
        if not quoted:
            above = "".join([first, *rest][-2:])
        elif bot and (_introduces(bot, above) or _introduces(bot, first)):
            ours = True
        elif not ours or above.rstrip().endswith(":"):
            return True
    return False


def _introduces(bot: str, line: str) -> bool:
    """As in "On Monday at 9:30, sayso@example.org wrote:", in any language."""
    named = bot.partition("@")[0] in line.lower()
    return named and line.rstrip().endswith((":", "：")) and bool(re.search(r"\d[:.]\d\d", line))
