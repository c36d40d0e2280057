"""The platforms that come with sayso. Unlike entry points, this list is up to date after a `git pull`."""

from . import Platform, discord, email, slack, telegram

BUILT_IN: tuple[type[Platform], ...] = (telegram.Telegram, slack.Slack, discord.Discord, email.Email)
