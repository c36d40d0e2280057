"""Discord, through discord.py."""

from .channel import DiscordChannel

__all__ = ["DiscordChannel"]
