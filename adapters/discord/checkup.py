"""Checks a Discord application's set-up. It leaves the gateway alone, where each login is rationed."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

import aiohttp
import discord
from discord.http import Route

from .. import Finding
from .descriptor import PORTAL

ANSWER_SECONDS = 15
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    read_message_history=True,
    attach_files=True,
    embed_links=True,
    add_reactions=True,
)


async def check(token: str, api_url: str | None = None, uses_roles: bool = False) -> list[Finding]:
    url = f"{(api_url or Route.BASE).rstrip('/')}/oauth2/applications/@me"
    headers = {"Authorization": f"Bot {token}", "User-Agent": "DiscordBot (sayso, 1)"}
    try:
        async with aiohttp.request(
            "GET", url, headers=headers, timeout=aiohttp.ClientTimeout(ANSWER_SECONDS), allow_redirects=False
        ) as response:
            if response.status == HTTPStatus.UNAUTHORIZED:
                detail, fix = "Discord rejected the token.", f"Reset it on the Bot page at {PORTAL}"
                return [Finding("discord token", "fault", detail, "DISCORD_BOT_TOKEN", fix)]
            response.raise_for_status()
            application = await response.json()
    except (aiohttp.ClientError, TimeoutError) as error:
        detail = f"No answer: {str(error) or 'it timed out'}"
        fix = "Check the network. If this is set, it ends in /api/v10."
        return [Finding("discord token", "fault", detail, "DISCORD_API_URL", fix)]
    return list(_findings(application, uses_roles))


def _findings(application: dict[str, Any], uses_roles: bool) -> Iterator[Finding]:
    yield Finding("discord token", "ok", f"The application is {application['name']}.")

    flags, fix = discord.ApplicationFlags(), f"Turn it on, on the Bot page at {PORTAL}"
    flags.value = application.get("flags", 0)
    if flags.gateway_message_content or flags.gateway_message_content_limited:
        yield Finding("discord intent", "ok", "The bot may read messages.")
    else:
        yield Finding("discord intent", "fault", "The bot cannot connect.", "Message Content Intent", fix)
    if uses_roles and not (flags.gateway_guild_members or flags.gateway_guild_members_limited):
        detail = "The settings name a role, whose members the bot may not list."
        yield Finding("discord roles", "fault", detail, "Server Members Intent", fix)
    if application.get("interactions_endpoint_url"):
        detail, fix = "Presses and commands go elsewhere.", f"Empty it, under General Information at {PORTAL}"
        yield Finding("discord buttons", "fault", detail, "Interactions Endpoint URL", fix)

    link = discord.utils.oauth_url(
        application["id"], permissions=PERMISSIONS, scopes=("bot", "applications.commands")
    )
    if application.get("approximate_guild_count") == 0:
        yield Finding("discord invite", "warning", "The bot is in no server.", "Invite", f"Open {link}")
    else:
        yield Finding("discord invite", "ok", f"To add the bot to a server, open {link}")
