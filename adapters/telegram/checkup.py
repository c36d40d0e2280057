"""Checks a Telegram bot's set-up. It never polls, which would cut off a running sayso."""

from contextlib import suppress

from telegram.error import InvalidToken, TelegramError

from .. import Finding
from .api import Transport, is_token


async def check(token: str, api_url: str | None = None) -> list[Finding]:
    def rejected(detail: str) -> list[Finding]:
        fix = "Copy it again: send /token to @BotFather."
        return [Finding("telegram token", "fault", detail, "TELEGRAM_BOT_TOKEN", fix)]

    if not is_token(token):
        return rejected("A token looks like 123456:ABC-def, and this does not.")
    async with Transport(token, api_url) as api:
        try:
            me = await api.bot.get_me()
        except InvalidToken:
            return rejected("Telegram rejected the token.")
        except TelegramError as error:
            fix = "Check the network. If this is set, it is the server's origin, without /bot."
            return [Finding("telegram token", "fault", f"No answer: {error}", "TELEGRAM_API_URL", fix)]
        findings = [Finding("telegram token", "ok", f"The bot is https://t.me/{me.username}")]
        with suppress(TelegramError):  # a proxy may pass on only what sayso needs to run
            if (await api.bot.get_webhook_info()).url:
                detail = "A webhook takes this bot's messages, so sayso gets none."
                fix = "Call deleteWebhook in the Bot API, or make a new bot for sayso."
                findings.append(Finding("telegram webhook", "fault", detail, "The bot's webhook", fix))
    if me.can_read_all_group_messages:
        return [*findings, Finding("telegram privacy", "ok", "The bot hears groups.")]
    detail = "Privacy mode is on. DMs work, but in a group the bot may miss an @mention."
    fix = "Choose Disable, then remove the bot from its groups and add it again. Or make it an admin there."
    return [*findings, Finding("telegram privacy", "warning", detail, "/setprivacy at @BotFather", fix)]
