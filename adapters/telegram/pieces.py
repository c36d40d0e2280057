"""An album, or a long text, arrives as several updates, and none is marked as the last."""

from collections.abc import Iterable, Sequence

from telegram import Message, Update

from . import reading

MESSAGE_UNITS = 4_096
# Telegram's apps cut a longer text at that limit or at a good place in its second half, and trim each piece.
_SHORTEST_PIECE, _SHORTEST_PAIR = 2_000, 4_000
_SECONDS_APART = 3


def gathered(updates: Iterable[Update]) -> list[list[Update]]:
    """One chat's updates in order, with the pieces of each message together at the place of the first."""
    groups: list[list[Update]] = []
    latest: dict[str, list[Update]] = {}
    for update in updates:
        message = update.message
        source = (message.media_group_id or reading.sender(message).id) if message else ""
        if source in latest and _continues(latest[source][-1].message, message):
            latest[source].append(update)
        else:
            latest[source] = [update]
            groups.append(latest[source])
    return groups


def may_go_on(message: Message | None) -> bool:
    return bool(message and (message.media_group_id or _units(message) >= _SHORTEST_PIECE))


def joined(pieces: Sequence[Message], texts: Iterable[str]) -> str:
    """A piece of the full length was cut wherever that fell, even inside a word."""
    seams = ("" if _units(piece) >= MESSAGE_UNITS else "\n" for piece in pieces)
    return "".join(text + seam for text, seam in zip(texts, seams, strict=True) if text).rstrip("\n")


def _continues(last: Message | None, message: Message | None) -> bool:
    if not (last and message and may_go_on(last)):
        return False
    return bool(last.media_group_id) or (
        bool(message.text)
        and _units(last) + _units(message) > _SHORTEST_PAIR
        and (message.date - last.date).total_seconds() <= _SECONDS_APART
        and (last.is_topic_message and last.message_thread_id)
        == (message.is_topic_message and message.message_thread_id)
        and reading.origin(last) == reading.origin(message)
    )


def _units(message: Message) -> int:
    return len((message.text or "").encode("utf-16-le", "replace")) // 2
