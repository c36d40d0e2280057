"""The fake platforms, with what `sayso init` and `sayso doctor` ask about their set-up."""

from fakes.discord import FakeDiscord
from fakes.slack import FakeSlack
from fakes.telegram import FakeTelegram

# Discord's application flags, for a bot in under 100 servers.
MEMBERS_INTENT, CONTENT_INTENT = 1 << 15, 1 << 19


class InspectableTelegram(FakeTelegram):
    privacy = False
    webhook = ""

    async def _getMe(self):
        return self.me | {"can_read_all_group_messages": not self.privacy}

    async def _getWebhookInfo(self):
        return {"url": self.webhook, "has_custom_certificate": False, "pending_update_count": 0}


class InspectableSlack(FakeSlack):
    async def _api(self, request):
        response = await super()._api(request)
        response.headers["X-OAuth-Scopes"] = ",".join(self.scopes)
        return response


class InspectableDiscord(FakeDiscord):
    servers = 1
    interactions_url = None

    def _application(self):
        return super()._application() | {
            "flags": CONTENT_INTENT * self.content_intent | MEMBERS_INTENT * self.members_intent,
            "approximate_guild_count": self.servers,
            "interactions_endpoint_url": self.interactions_url,
        }
