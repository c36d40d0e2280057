"""Telegram as a platform. Its SDK is imported only if it is used."""

from collections.abc import Sequence

from .. import Channel, Finding, Platform, Token, Url


class Telegram(Platform):
    name = "telegram"
    guide = "Send /newbot to https://t.me/BotFather, and copy the token that it gives you."

    bot_token: Token
    api_url: Url | None = None

    def build(self) -> Channel:
        from .channel import TelegramChannel

        return TelegramChannel(self.bot_token.get_secret_value(), self.api_url)

    async def check(self, named: Sequence[str]) -> list[Finding]:
        from .checkup import check

        return await check(self.bot_token.get_secret_value(), self.api_url)
