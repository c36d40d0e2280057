"""One Socket Mode connection, which ends instead of reconnecting so that no gap goes unnoticed."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from slack_bolt import BoltResponse
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient

from ...runner.channel import Refused
from .api import Api, Json, Rejected

PING_SECONDS = 10.0
CONNECT_SECONDS = 15

# At its own level, Bolt would log every payload in full, people's messages included.
_sdk_log = logging.getLogger(f"{__name__}.sdk")
_sdk_log.setLevel(logging.WARNING)


class Connection(SocketModeClient):
    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        await self.disconnect()  # type: ignore[no-untyped-call]

    async def send_message(self, message: str) -> None:
        with suppress(ConnectionError):  # a lost acknowledgement costs only a redelivery
            await super().send_message(message)

    async def ended(self) -> None:
        # The SDK has no callback for a socket that drops without a close frame.
        while await self.is_connected():
            await asyncio.sleep(0.2)


class _Handler(AsyncSocketModeHandler):
    def __init__(self, app: AsyncApp, client: Connection) -> None:
        self.app, self.client = app, client
        client.socket_mode_request_listeners.append(self.handle)  # type: ignore[arg-type]


@asynccontextmanager
async def connect(
    api: Api, app_token: str, handle: Callable[[Json], Awaitable[bool]]
) -> AsyncIterator[Connection]:
    """Pass each payload to `handle`, and acknowledge it if that returns true."""

    # Bolt acknowledges events before any listener runs; only this hook comes earlier.
    async def before_authorize(body: Json) -> BoltResponse:
        return BoltResponse(status=200 if await handle(body) else 503, body="")

    async def notice_hello(client: object, message: Json, raw: str | None) -> None:
        if message.get("type") == "hello":
            greeted.set()

    try:  # left to itself, the SDK tries a bad token for ever
        address = (await api.call("apps.connections.open", token=app_token))["url"]
    except Rejected as error:
        raise Refused(f"{error}. SLACK_APP_TOKEN must be an app token with connections:write.") from None
    greeted = asyncio.Event()
    app = AsyncApp(name="sayso", token=api.client.token, logger=_sdk_log, before_authorize=before_authorize)
    connection = Connection(app_token, logger=_sdk_log, web_client=api.client, ping_interval=PING_SECONDS)
    connection.wss_uri = address
    connection.message_listeners.append(notice_hello)
    handler = _Handler(app, connection)
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            await handler.connect_async()  # type: ignore[no-untyped-call]
            await greeted.wait()
        yield connection
    finally:
        await handler.close_async()  # type: ignore[no-untyped-call]
