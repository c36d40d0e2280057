"""All that a message shows, as one text: its own, and that of its embeds, components, poll and stickers."""

from collections.abc import Iterable, Iterator

import discord


def written(message: discord.Message | discord.MessageSnapshot) -> str:
    lines: list[str | None] = [message.content]
    for embed in message.embeds:
        if not _is_preview(embed, message):
            lines += [embed.author.name, embed.title, embed.url, embed.description]
            lines += [*(f"{field.name}: {field.value}" for field in embed.fields), embed.footer.text]
    lines += _components(message.components)
    if isinstance(message, discord.Message) and (poll := message.poll):
        lines.append(f"[Poll] {poll.question}")
        for answer in poll.answers:
            votes = f" (votes: {answer.vote_count})" if poll.total_votes else ""
            lines.append(f"- {answer.text or answer.emoji}{votes}")
    lines += [f"[Sticker] {sticker.name}" for sticker in message.stickers]
    return "\n".join(filter(None, lines))


def _is_preview(embed: discord.Embed, message: discord.Message | discord.MessageSnapshot) -> bool:
    """A preview holds a web page's words, not the sender's. Only apps can write embeds of their own."""
    if "://" not in message.content:
        return False
    by_a_person = isinstance(message, discord.Message) and not message.author.bot
    return by_a_person or embed.type not in ("rich", None) or bool(embed.url and embed.url in message.content)


def _components(components: Iterable[discord.Component | None]) -> Iterator[str | None]:
    for component in components:
        match component:
            case discord.TextDisplay():
                yield component.content
            case discord.SectionComponent():
                yield from _components([*component.children, component.accessory])
            case discord.Container() | discord.ActionRow():
                yield from _components(component.children)
            case discord.Button(url=str(url)):
                yield f"{component.label} ({url})" if component.label else url
            case discord.Button(label=str(label)):
                yield f"[Button] {label}"
            case discord.ThumbnailComponent():
                yield component.description
            case discord.MediaGalleryComponent():
                yield from (item.description for item in component.items)
