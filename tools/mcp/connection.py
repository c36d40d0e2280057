"""One MCP server's connection, kept alive."""

import asyncio
import logging
import math
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from importlib.metadata import version

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.stdio import get_default_environment
from mcp.client.streamable_http import streamable_http_client
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError

from ...runner.contracts.tool import Args, OutcomeUnknown, ToolError
from ..sandbox import Premises, program
from ..stderr_tail import StderrTail
from .settings import McpServer

log = logging.getLogger(__name__)

RELIST_SECONDS = 60
SILENCE_SECONDS = 120  # generous: a first start may download the server
FIRST_PAUSE, LONGEST_PAUSE = 1, 60
MOST_PAGES = 100
# How the SDK's own errors begin when it could make nothing of an answer. Only their words set them apart.
UNREADABLE = (
    "Failed to parse",
    "SSE stream failed",
    "Server response contains undecodable text",
    "Unexpected content",
    "server answered a request with 202",
)
KEY_ADVICE = "Check the key in its headers; OAuth log-in is not supported"
URL_ADVICE = "Check its url; the older SSE transport is not supported"
ADVICE = {401: KEY_ADVICE, 403: KEY_ADVICE, 404: URL_ADVICE, 405: URL_ADVICE}


class HttpFault(httpx2.RequestError):
    """An error status without an MCP answer. The SDK hands it on as the cause of a closed connection."""

    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status} {httpx2.codes.get_reason_phrase(status)}".strip())
        self.status = status


class ServerClient:
    """Lists the server's tools when they change, every minute, and before each call.

    The listing before a call shows that the server is alive, so that only a loss in mid-call is unknown.
    """

    def __init__(
        self, name: str, server: McpServer, premises: Premises, on_listing: Callable[[list[types.Tool]], None]
    ) -> None:
        self._name, self._server, self._premises, self._on_listing = name, server, premises, on_listing
        self._wake = asyncio.Event()
        self._waiting: set[asyncio.Future[Client | None]] = set()
        self._scope = anyio.CancelScope()  # unlike Task.cancel, it lets the SDK finish ending a child
        self._keeper = asyncio.create_task(self._keep(), name=f"mcp {name}")
        self._listed = False  # since the last attempt to connect
        self.fault = ""  # why it is down, without secrets

    async def open(self) -> None:
        """Wait for the first listing, the first failure or `connect_seconds`."""
        if not await self._live_client():
            log.warning(
                "Starting without the tools of MCP server %s; they appear once it answers", self._name
            )

    async def close(self) -> None:
        self._scope.cancel()
        await self._keeper

    async def ready(self) -> Client:
        if client := await self._live_client():
            return client
        raise ToolError(f"MCP server {self._name} cannot be reached; the log says why. Nothing was sent.")

    async def call(self, client: Client, tool: str, args: Args) -> types.CallToolResult:
        try:
            return await client.call_tool(tool, args, read_timeout_seconds=math.inf)  # the guard times it
        except MCPError as error:
            if isinstance(cause := error.__cause__, HttpFault) and cause.status < 500:
                raise ToolError(f"MCP server {self._name} refused the call: {cause}.") from None
            if isinstance(error, ConnectionClosedError):
                fault = "broke off"
            elif error.message.startswith(UNREADABLE):
                fault = "gave an unreadable answer"
            else:
                raise ToolError(error.message) from None
        except (ValueError, RuntimeError):
            fault = "gave an unreadable answer"
        self._wake.set()
        raise OutcomeUnknown(f"MCP server {self._name} {fault} during the call.")

    async def _live_client(self) -> Client | None:
        answer: asyncio.Future[Client | None] = asyncio.get_running_loop().create_future()
        self._waiting.add(answer)
        self._wake.set()
        try:
            await asyncio.wait([answer], timeout=self._server.connect_seconds)
            return answer.result() if answer.done() else None
        finally:
            self._waiting.discard(answer)

    def _answer(self, client: Client | None) -> None:
        while self._waiting:
            self._waiting.pop().set_result(client)

    async def _keep(self) -> None:
        pause = FIRST_PAUSE
        with self._scope:
            while True:
                self._listed = False
                self._wake.clear()
                with StderrTail() as stderr:
                    try:
                        await self._serve(stderr)
                    except Exception as error:
                        self._report(error, stderr)
                if self._listed:
                    pause = FIRST_PAUSE
                else:
                    self._answer(None)
                if not self._waiting:
                    self._wake.clear()
                    await self._rest(pause)
                    pause = min(pause * 2, LONGEST_PAUSE)

    def _report(self, error: BaseException, stderr: StderrTail) -> None:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        words = str(error) or type(error).__name__
        if isinstance(cause := error.__cause__, HttpFault):
            advice = None if self._listed else ADVICE.get(cause.status)  # a later 404 is an expired session
            words = f"{cause}. {advice}" if advice else str(cause)
        fault = stderr.explain(words, [*self._server.secrets, self._server.url])
        if fault != self.fault:
            log.warning("MCP server %s: %s", self._name, fault)
        self.fault = fault

    async def _serve(self, stderr: StderrTail) -> None:
        async with AsyncExitStack() as stack:
            client = await self._connect(stack, stderr)
            # Newer servers announce changes only to subscribers; older ones do it unasked.
            with suppress(ListenNotSupportedError, SubscriptionLost, MCPError, TimeoutError):
                await stack.enter_async_context(client.listen(tools_list_changed=True))
            while True:
                self._wake.clear()
                self._on_listing(await _list_tools(client))
                self._listed, self.fault = True, ""
                self._answer(client)
                await self._rest(RELIST_SECONDS)

    async def _connect(self, stack: AsyncExitStack, stderr: StderrTail) -> Client:
        server = self._server
        if server.url:
            http = httpx2.AsyncClient(
                headers={name: value.get_secret_value() for name, value in server.headers.items()},
                timeout=httpx2.Timeout(server.connect_seconds, read=None),
                event_hooks={"response": [_check_status]},
            )
            transport = streamable_http_client(
                server.url,
                http_client=await stack.enter_async_context(http),
                max_sse_event_size=None,
                keep_open_on_network_error=True,
            )
        else:
            # Of our environment, that is only HOME, LOGNAME, PATH, SHELL, TERM and USER.
            env = get_default_environment() | {
                key: value.get_secret_value() for key, value in server.env.items()
            }
            start = stack.enter_context(
                program(f"mcp-{self._name}", server, self._premises, server.command, env, server.cwd)
            )
            process = StdioServerParameters(
                command=start.command[0], args=start.command[1:], env=start.env, cwd=start.folder
            )
            transport = stdio_client(process, stderr.file)
        client = Client(
            transport,
            # A server that does one thing at a time is silent for as long as a call takes.
            read_timeout_seconds=SILENCE_SECONDS + (server.seconds or 0),
            client_info=types.Implementation(name="sayso", version=version("sayso")),
            message_handler=self._on_message,
            validate_tool_results=False,
            cache=None,
        )
        return await stack.enter_async_context(client)

    async def _rest(self, seconds: float) -> None:
        with anyio.move_on_after(seconds):
            await self._wake.wait()

    async def _on_message(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._wake.set()


async def _check_status(response: httpx2.Response) -> None:
    """The SDK's errors leave out the status, which tells a wrong key from a call that may have run."""
    request = response.request
    probing = request.headers.get("Mcp-Method") == "server/discover"  # older servers refuse it
    if request.method == "POST" and response.is_error and not probing:
        try:
            types.JSONRPCError.model_validate_json(await response.aread())
        except ValueError:
            raise HttpFault(response.status_code) from None


async def _list_tools(client: Client) -> list[types.Tool]:
    if client.server_capabilities.tools is None:
        return []
    tools: dict[str, types.Tool] = {}
    followed: set[str | None] = set()
    cursor = None
    # An empty cursor is a valid one. A server that means the end by it starts over, and so repeats itself.
    while cursor not in followed:
        if len(followed) == MOST_PAGES:
            raise ValueError(f"its list of tools runs past {MOST_PAGES} pages")
        followed.add(cursor)
        page = await client.list_tools(cursor=cursor)
        tools |= {listed.name: listed for listed in page.tools}
        cursor = page.next_cursor
    return list(tools.values())
