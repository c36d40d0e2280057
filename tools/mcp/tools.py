"""Keeps the tools of the owner's MCP servers in the toolbox."""

import asyncio
from collections.abc import AsyncIterator, Mapping, MutableMapping
from contextlib import AsyncExitStack, asynccontextmanager

from ...runner.contracts.errors import SetupError
from ...runner.contracts.tool import Tool, ToolError
from ..sandbox import Premises
from .settings import McpServer


@asynccontextmanager
async def mcp_tools(
    servers: Mapping[str, McpServer], toolbox: MutableMapping[str, Tool], premises: Premises | None = None
) -> AsyncIterator[None]:
    """Enter it after the other tools are in the toolbox, so that it can keep clear of their names."""
    if not servers:
        yield
        return
    from .shelf import Shelf  # the SDK takes seconds to import

    async with AsyncExitStack() as stack:
        shelves = [
            stack.enter_context(Shelf(name, servers, toolbox, premises or Premises())) for name in servers
        ]
        connections = [shelf.connection for shelf in shelves]
        try:
            await asyncio.gather(*(connection.open() for connection in connections))
            yield
        finally:
            await asyncio.gather(*(connection.close() for connection in connections))


async def count_tools(name: str, server: McpServer, premises: Premises | None = None) -> int:
    """Try a server once. Raises SetupError with the reason if it lists nothing."""
    from .connection import ServerClient

    counts: list[int] = []
    connection = ServerClient(name, server, premises or Premises(), lambda tools: counts.append(len(tools)))
    try:
        await connection.ready()
    except ToolError:
        raise SetupError(connection.fault or "It did not answer in time.") from None
    finally:
        await connection.close()
    return counts[-1]
