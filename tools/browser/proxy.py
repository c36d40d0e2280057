"""The browser's only way out: a SOCKS5 proxy that applies the address rules to each connection.

Playwright's own interception misses redirects, and cannot pin the address that a name resolves to.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from ..web.addresses import AddressRules, PrivateAddress

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"  # Chromium sends IP addresses as names too
_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_CONNECT_SECONDS = 5  # for each address of a host


class Proxy:
    def __init__(self, rules: AddressRules) -> None:
        self.refusals = 0
        self._rules = rules
        self._connections: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Yields the proxy's URL."""
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        try:
            yield f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        finally:
            server.close()
            for connection in self._connections:
                connection.cancel()
            await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._relay(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: writer.close())

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # Hanging up is how the browser learns of any failure.
        with suppress(OSError, EOFError, ValueError):
            _, methods = await reader.readexactly(2)
            await reader.readexactly(methods)
            writer.write(_NO_AUTHENTICATION)
            if await reader.readexactly(4) != _CONNECT_BY_NAME:
                return
            (length,) = await reader.readexactly(1)
            host = (await reader.readexactly(length)).decode("ascii")
            port = int.from_bytes(await reader.readexactly(2))
            try:
                addresses = await self._rules.resolve(host, port)
            except PrivateAddress:
                self.refusals += 1
                return
            remote_reader, remote_writer = await _connect(addresses, port)
            writer.write(_CONNECTED)
            await asyncio.gather(_copy(reader, remote_writer), _copy(remote_reader, writer))


async def _connect(addresses: list[str], port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    for address in addresses:
        with suppress(OSError):
            async with asyncio.timeout(_CONNECT_SECONDS):
                return await asyncio.open_connection(address, port)
    raise ConnectionError


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
    finally:
        writer.close()
