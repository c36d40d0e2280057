"""Runs a program that is not ours where it can reach nothing but one loopback port of the test's.

As a program, `offline.py SOCKET PORT COMMAND...` is the half that runs inside the network namespace.
"""

import asyncio
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, suppress

NAMESPACE = ["unshare", "--map-root-user", "--net"]


@asynccontextmanager
async def offline(port):
    """Yields what to put before a command."""
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        socket = f"{folder}/socket"
        relay = _relay(lambda: asyncio.open_connection("127.0.0.1", port))
        async with await asyncio.start_unix_server(relay, socket):
            yield [*NAMESPACE, sys.executable, "-P", __file__, socket, str(port)]


def _relay(connect):
    async def copy(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65_536):
                writer.write(data)
                await writer.drain()
        writer.close()

    async def handle(reader, writer):
        far_reader, far_writer = await connect()
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    return handle


async def _inside(socket, port, *command):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    await asyncio.start_server(_relay(lambda: asyncio.open_unix_connection(socket)), "127.0.0.1", port)
    return await (await asyncio.create_subprocess_exec(*command)).wait()


if __name__ == "__main__":
    sys.exit(asyncio.run(_inside(*sys.argv[1:])))
