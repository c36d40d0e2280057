"""What a Telegram message says, and who said it."""

import re
from collections.abc import Collection, Sequence

import telegram
from telegram import MessageEntity, ReactionType, ReactionTypeEmoji, User

from ...runner.channel import Attachment, Person
from .. import quotes
from ..thumbs import THUMBS

# Shared accounts that speak for anonymous admins, channels and Telegram itself.
_STAND_INS = {1087968824, 136817688, 777000}
_COMMAND = re.compile(r"/(?P<name>\w+)(?:@(?P<bot>\w+))?(?P<arguments>\s.*)?", re.ASCII | re.DOTALL)
_MEDIA = {
    "document": ("file", "application/octet-stream"),
    "photo": ("photo.jpg", "image/jpeg"),
    "voice": ("voice.ogg", "audio/ogg"),
    "audio": ("audio.mp3", "audio/mpeg"),
    "video": ("video.mp4", "video/mp4"),
    "video_note": ("video.mp4", "video/mp4"),
}


def person(user: User) -> Person:
    if user.id in _STAND_INS:
        return Person(f"telegram:anonymous{user.id}", user.full_name, guest=True)
    return Person(f"telegram:{user.id}", user.full_name, bot=user.is_bot)


def sender(message: telegram.Message) -> Person:
    if message.from_user and not message.sender_chat:
        return person(message.from_user)
    chat = message.sender_chat or message.chat
    return Person(f"telegram:chat{chat.id}", chat.title or "", guest=True)


def command(message: telegram.Message, me: User, known: Collection[str]) -> str | None:
    """The command for this bot in a message, if any. Forwarding someone's command does not give it."""
    match = _COMMAND.fullmatch(message.text or "")
    if not match or message.forward_origin:
        return None
    name = match["name"].lower()
    if match["bot"]:
        ours = _is_me(match["bot"], me)
    else:  # in a group, an unknown one may be another bot's
        ours = message.chat.type == "private" or name == "start" or name in known
    if not ours:
        return None
    return "help" if name == "start" else f"{name} {(match['arguments'] or '').strip()}".strip()


def replies_to(message: telegram.Message, me: User) -> bool:
    original = _original(message)
    return bool(original and original.from_user == me)


def quote(message: telegram.Message, me: User) -> quotes.Quote | None:
    """What a reply is about: the part that its sender picked, or else the whole message."""
    picked, original = message.quote.text if message.quote else "", _original(message)
    if not original:
        return quotes.of_a_person("a message elsewhere", picked, outside=True) if picked else None
    text = picked or _words(original, me)[0]
    if original.from_user == me:
        return quotes.of_the_bot(text)
    author = sender(original)
    own = author.id == sender(message).id and not original.forward_origin
    return quotes.of_a_person(author.name, text, outside=not own)


def _original(message: telegram.Message) -> telegram.Message | None:
    original = message.reply_to_message
    # Every message in a topic counts as a reply to the one that opened it.
    return None if original and original.forum_topic_created else original


def words(album: Sequence[telegram.Message], me: User) -> tuple[str, bool]:
    """The text, with links spelled out and without mentions of this bot, and whether there was one."""
    texts, mentions = zip(*(_words(message, me) for message in album), strict=True)
    text = "\n".join(filter(None, texts))
    return quotes.forward(text) if album[0].forward_origin else text, any(mentions)


def _words(message: telegram.Message, me: User) -> tuple[str, bool]:
    units = (message.text or message.caption or _in_words(message)).encode("utf-16-le", "replace")
    mentioned = False
    # From the end, so that each change leaves the offsets before it true.
    for entity in sorted(message.entities or message.caption_entities, key=lambda e: -e.offset - e.length):
        start, end = 2 * entity.offset, 2 * (entity.offset + entity.length)
        covered = units[start:end].decode("utf-16-le", "replace")
        if entity.user == me or (entity.type == MessageEntity.MENTION and _is_me(covered[1:], me)):
            units, mentioned = units[:start] + units[end:].removeprefix(b" \0"), True
        elif entity.url:
            units = units[:end] + f" ({entity.url})".encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le", "replace").strip(), mentioned


def attachment(message: telegram.Message) -> Attachment | None:
    for kind, (name, media_type) in _MEDIA.items():
        if media := getattr(message, kind):
            file = media[-1] if kind == "photo" else media  # a photo comes in several sizes
            name = getattr(file, "file_name", None) or name
            media_type = getattr(file, "mime_type", None) or media_type
            return Attachment(name, media_type, file.file_size or 0, file.file_id)
    return None


def thumb(reactions: Sequence[ReactionType]) -> bool | None:
    """Up or down, by the last thumb among one person's reactions to a message."""
    emojis = (reaction.emoji for reaction in reversed(reactions) if isinstance(reaction, ReactionTypeEmoji))
    return next((THUMBS[emoji] for emoji in emojis if emoji in THUMBS), None)


def _in_words(message: telegram.Message) -> str:
    if message.sticker:
        return message.sticker.emoji or "[Sticker]"
    if message.location:
        return f"[Location] {message.location.latitude}, {message.location.longitude}"
    if message.contact:
        return f"[Contact] {message.contact.first_name}, {message.contact.phone_number}"
    if message.poll:
        return f"[Poll] {message.poll.question} {' / '.join(option.text for option in message.poll.options)}"
    rich = "rich_message" in message.api_kwargs  # newer than the SDK
    if rich or message.checklist or (message.effective_attachment and not attachment(message)):
        return "[Something that this bot cannot read]"
    return ""


def _is_me(username: str, me: User) -> bool:
    return username.lower() == (me.username or "").lower()
