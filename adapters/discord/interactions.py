"""The /sayso command, button presses and forms. Every answer is for the sender's eyes alone."""

import asyncio
import hashlib
import json
import logging
from collections.abc import Awaitable, Sequence
from typing import Any, TypeVar

import discord

from ...runner.channel import Command, Form, Inbox, Post, Press
from .drawing import draw, split
from .incoming import person, place_of

log = logging.getLogger(__name__)
T = TypeVar("T")

MOST_SUBCOMMANDS = 25
CATCH_ALL = "other"
PATIENCE_SECONDS = 2.0  # Discord wants a first response within three
FAILED = "Something went wrong, and that may not have been recorded. Please try again."


async def sync_commands(client: discord.Client, inbox: Inbox, saved: dict[str, str]) -> None:
    """Register /sayso if it changed: Discord allows only 200 registrations a day."""
    assert client.application_id
    command = _describe(inbox.commands)
    digest = hashlib.sha256(json.dumps([client.application_id, command]).encode()).hexdigest()
    if saved.get("commands") != digest:
        try:
            await client.http.bulk_upsert_global_commands(client.application_id, [command])
        except (discord.HTTPException, discord.RateLimited) as error:
            log.warning("Could not register /sayso with Discord; trying at the next start: %s", error)
        else:
            await inbox.save("commands", digest)


async def answer(interaction: discord.Interaction, inbox: Inbox) -> None:
    data: Any = interaction.data
    sender = person(interaction.user)
    match interaction.type:
        case discord.InteractionType.application_command:
            await _command(interaction, inbox, data["options"][0])
        case discord.InteractionType.component:
            await _press(interaction, inbox, Press(sender, data["custom_id"]))
        case discord.InteractionType.modal_submit:
            typed = data["components"][0]["component"]["value"]
            await _press(interaction, inbox, Press(sender, data["custom_id"], typed or ""))


def _describe(commands: Sequence[tuple[str, str]]) -> Any:
    if len(commands) > MOST_SUBCOMMANDS:
        native, rest = commands[: MOST_SUBCOMMANDS - 1], commands[MOST_SUBCOMMANDS - 1 :]
        commands = [*native, (CATCH_ALL, "Type one of: " + ", ".join(name for name, _ in rest))]
    arguments = {
        "type": discord.AppCommandOptionType.string.value,
        "name": "arguments",
        "description": "The rest of the command",
    }
    return {
        "type": discord.AppCommandType.chat_input.value,
        "name": "sayso",
        "description": "Control the assistant",
        "options": [
            {
                "type": discord.AppCommandOptionType.subcommand.value,
                "name": name,
                "description": help[:100] or name,
                "options": [arguments],
            }
            for name, help in commands
        ],
    }


async def _command(interaction: discord.Interaction, inbox: Inbox, chosen: dict[str, Any]) -> None:
    assert interaction.channel
    words = [] if chosen["name"] == CATCH_ALL else [chosen["name"]]
    words += [option["value"] for option in chosen.get("options", [])]
    command = Command(
        place_of(interaction.channel),
        str(interaction.id),
        person(interaction.user),
        " ".join(words) or "help",
        private=interaction.guild_id is None,
        discreet=True,
    )
    await interaction.response.defer(ephemeral=True)
    post = await _or_else(inbox.command(command), Post(text=FAILED))
    if not await _tell(interaction, post or Post()):
        await interaction.delete_original_response()


async def _press(interaction: discord.Interaction, inbox: Inbox, press: Press) -> None:
    # A form must be the first response, so deferring is a last resort.
    pressing = asyncio.create_task(_or_else(inbox.press(press), FAILED))
    try:
        await asyncio.wait([pressing], timeout=PATIENCE_SECONDS)
        try:
            if not pressing.done():
                await interaction.response.defer()
        except discord.HTTPException as error:
            log.warning("Discord would not wait for the answer to a press: %s", error)
        reply = await pressing
    finally:
        pressing.cancel()
    if isinstance(reply, Form):
        if press.text is None and not interaction.response.is_done():
            await interaction.response.send_modal(_modal(reply))
            return
        reply = "Press the button again to open the form."
    await _tell(interaction, Post(text=reply, plain=True))
    if not interaction.response.is_done():
        await interaction.response.defer()


async def _tell(interaction: discord.Interaction, post: Post) -> bool:
    """Show a post, and say whether there was anything to show."""
    parts = split(post)
    for part in parts:
        if interaction.response.is_done():
            await interaction.followup.send(**draw(part), ephemeral=True)
        else:
            await interaction.response.send_message(**draw(part), ephemeral=True)
    return bool(parts)


async def _or_else(call: Awaitable[T], fallback: T) -> T:
    try:
        return await call
    except Exception:
        log.exception("Could not act on a Discord command or press")
        return fallback


def _modal(form: Form) -> discord.ui.Modal:
    modal = discord.ui.Modal(title=form.title, custom_id=form.button)
    field: discord.ui.TextInput[Any] = discord.ui.TextInput(
        custom_id="text", style=discord.TextStyle.paragraph, default=form.value or None, required=False
    )
    modal.add_item(discord.ui.Label(text=form.label, component=field))
    modal.stop()  # as for buttons: the submission is routed by id alone
    return modal
