"""Discord, through discord.py."""

from .descriptor import Discord as Discord
