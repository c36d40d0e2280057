"""The /sayso command: its place in Discord's menu, and the text that a use of it comes to."""

import hashlib
import json
import logging
import re
from collections.abc import Sequence
from typing import Any

import discord

from .. import Inbox

log = logging.getLogger(__name__)

MOST_OPTIONS = 25  # subcommands of a command, and choices of an option
OTHER = "other"  # the subcommand that holds those for which there is no room
_TYPED = re.compile(r"/sayso(?:\s+|\Z)(?:other\s+)?(.*)", re.DOTALL | re.IGNORECASE)


async def register(client: discord.Client, inbox: Inbox, saved: dict[str, str]) -> None:
    """Only if it changed: Discord allows 200 registrations a day."""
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


def chosen(subcommand: dict[str, Any]) -> str:
    """The text of a command that was chosen from the menu."""
    values = {option["name"]: option["value"] for option in subcommand.get("options", [])}
    return f"{values.get('command', subcommand['name'])} {values.get('arguments', '')}".strip()


def typed(content: str) -> str | None:
    """The text of a command that came as a message, as one does when it matches nothing in the menu."""
    match = _TYPED.fullmatch(content)
    return (match[1] or "help") if match else None


def _describe(commands: Sequence[tuple[str, str]]) -> Any:
    room = MOST_OPTIONS if len(commands) <= MOST_OPTIONS else MOST_OPTIONS - 1
    subcommands = [_subcommand(name, help) for name, help in commands[:room]]
    if rest := commands[room : room + MOST_OPTIONS]:
        choices = [{"name": f"{name}: {help}"[:100], "value": name} for name, help in rest]
        which = _text_option("command", "Which one") | {"required": True, "choices": choices}
        subcommands.append(_subcommand(OTHER, ", ".join(name for name, _ in rest), which))
    return {
        "type": discord.AppCommandType.chat_input.value,
        "name": "sayso",
        "description": "Control the assistant",
        "options": subcommands,
        # Not on a person's own account, which would offer it in chats that the bot is not in.
        "integration_types": discord.app_commands.AppInstallationType(guild=True).to_array(),
        "contexts": discord.app_commands.AppCommandContext(guild=True, dm_channel=True).to_array(),
    }


def _subcommand(name: str, help: str, *options: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": discord.AppCommandOptionType.subcommand.value,
        "name": name,
        "description": help[:100] or name,
        "options": [*options, _text_option("arguments", "What follows the command: see /sayso help")],
    }


def _text_option(name: str, description: str) -> dict[str, Any]:
    return {"type": discord.AppCommandOptionType.string.value, "name": name, "description": description}
