"""One Socket Mode connection, which ends instead of reconnecting so that no gap goes unnoticed."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from slack_bolt import BoltResponse
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient

from ...runner.contracts.channel import PlatformRefused
from .api import Api, Json, Rejected

PING_SECONDS = 10.0
CONNECT_SECONDS = 15

# Why Slack says that it is disconnecting.
_ROUTINE = ("warning", "refresh_requested")
_REFUSALS = {
    "link_disabled": "Socket Mode is off. Turn it on in the app's settings.",
    "too_many_websockets": "The app has too many connections. Run one sayso for each Slack app.",
}

# At its own level, Bolt would log every payload in full, people's messages included.
_sdk_log = logging.getLogger(f"{__name__}.sdk")
_sdk_log.setLevel(logging.WARNING)


class Connection(SocketModeClient):
    def __init__(self, api: Api, app_token: str, address: str) -> None:
        super().__init__(app_token, logger=_sdk_log, web_client=api.client, ping_interval=PING_SECONDS)
        self.wss_uri = address
        self.answered = asyncio.Event()
        self._reason = ""

    @property
    def refreshed(self) -> bool:
        """Whether Slack ended it only to replace it, as it does every few hours."""
        return self._reason in _ROUTINE

    async def ended(self) -> None:
        # The SDK has no callback for a socket that drops without a close frame.
        while await self.is_connected():
            await asyncio.sleep(0.2)
        if self._reason in _REFUSALS:
            raise PlatformRefused(_REFUSALS[self._reason])

    async def run_message_listeners(self, message: Json, raw_message: str) -> None:
        if message.get("type") == "disconnect":  # which the SDK shows to no listener
            self._reason = message.get("reason", "")
        self.answered.set()
        await super().run_message_listeners(message, raw_message)

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        await self.disconnect()  # type: ignore[no-untyped-call]

    async def send_message(self, message: str) -> None:
        with suppress(ConnectionError):  # a lost acknowledgement costs only a redelivery
            await super().send_message(message)


class _Handler(AsyncSocketModeHandler):
    """Bolt's handler, on a client of ours."""

    def __init__(self, app: AsyncApp, client: Connection) -> None:
        self.app, self.client = app, client
        client.socket_mode_request_listeners.append(self.handle)  # type: ignore[arg-type]


@asynccontextmanager
async def connect(
    api: Api, app_token: str, handle: Callable[[Json], Awaitable[Json | None]]
) -> AsyncIterator[Connection]:
    """Pass each payload to `handle`, and acknowledge it with what that returns, unless that is None."""

    # Bolt acknowledges events before any listener runs; only this hook comes earlier.
    async def before_authorize(body: Json) -> BoltResponse:
        answer = await handle(body)
        return BoltResponse(status=503 if answer is None else 200, body=answer or "")

    try:  # left to itself, the SDK tries a bad token for ever
        address = (await api.call("apps.connections.open", token=app_token))["url"]
    except Rejected as error:
        raise PlatformRefused(
            f"{error}. SLACK_APP_TOKEN must be an app token with connections:write."
        ) from None
    app = AsyncApp(name="sayso", token=api.client.token, logger=_sdk_log, before_authorize=before_authorize)
    connection = Connection(api, app_token, address)
    handler = _Handler(app, connection)
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            await handler.connect_async()  # type: ignore[no-untyped-call]
            await connection.answered.wait()
        yield connection
    finally:
        await handler.close_async()  # type: ignore[no-untyped-call]
