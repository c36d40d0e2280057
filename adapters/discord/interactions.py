"""Answers uses of /sayso, button presses and forms. Every answer is for the sender's eyes alone."""

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any, TypeVar

import discord
from cachetools import FIFOCache
from discord.http import Route

from .. import Command, Form, Inbox, NotAccepted, Post, Press
from . import commands
from .drawing import draw, redraw, split
from .incoming import person, place_of

log = logging.getLogger(__name__)
T = TypeVar("T")

PATIENCE_SECONDS = 2.0  # Discord wants a first response within three
FAILED = NotAccepted("Something went wrong, and that may not have been recorded. Please try again.")

Drafts = FIFOCache[tuple[str, str], str]  # what a person typed into a button's form, if it was turned down


async def answer(interaction: discord.Interaction, inbox: Inbox, drafts: Drafts) -> None:
    data: Any = interaction.data
    sender = person(interaction.user)
    match interaction.type:
        case discord.InteractionType.application_command:
            await _command(interaction, inbox, data["options"][0])
        case discord.InteractionType.component:
            await _press(interaction, inbox, Press(sender, data["custom_id"]), drafts)
        case discord.InteractionType.modal_submit:
            typed = data["components"][0]["component"]["value"]
            await _press(interaction, inbox, Press(sender, data["custom_id"], typed or ""), drafts)


async def _command(interaction: discord.Interaction, inbox: Inbox, subcommand: dict[str, Any]) -> None:
    assert interaction.channel
    command = Command(
        place_of(interaction.channel),
        str(interaction.id),
        person(interaction.user),
        commands.chosen(subcommand),
        private=interaction.guild_id is None,
        discreet=True,
    )
    await interaction.response.defer(ephemeral=True)
    post = await _or_else(inbox.command(command), Post(text=FAILED))
    parts = split(post) if post else []
    if not parts:
        await interaction.delete_original_response()
        return
    # The first part replaces "thinking…". A follow-up would too, but Discord has deprecated that.
    thinking = Route(
        "PATCH",
        "/webhooks/{webhook_id}/{webhook_token}/messages/@original",
        webhook_id=interaction.application_id,
        webhook_token=interaction.token,
    )
    await redraw(interaction.client, thinking, parts[0])
    await _tell(interaction, parts[1:])


async def _press(interaction: discord.Interaction, inbox: Inbox, press: Press, drafts: Drafts) -> None:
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
            value = drafts.get((press.sender.id, reply.button), reply.value)
            await interaction.response.send_modal(_modal(replace(reply, value=value)))
            return
        reply = "Press the button again to open the form."
    post = Post(text=reply, plain=True)
    if press.text is not None:
        drafts.pop((press.sender.id, press.button), None)
    if press.text and isinstance(reply, NotAccepted):  # Discord has closed the form, and cannot reopen it
        drafts[press.sender.id, press.button] = press.text
        post = replace(post, text=f"{reply}\nYou wrote:", verbatim=press.text)
    await _tell(interaction, split(post))
    if not interaction.response.is_done():
        await interaction.response.defer()


async def _tell(interaction: discord.Interaction, parts: list[Post]) -> None:
    for part in parts:
        if interaction.response.is_done():
            await interaction.followup.send(**draw(part), ephemeral=True)
        else:
            await interaction.response.send_message(**draw(part), ephemeral=True)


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
