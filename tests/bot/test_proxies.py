"""Proxy variables as desktops set them."""

import asyncio
import socket
from contextlib import asynccontextmanager, suppress

import pytest

from fakes.platform import until
from fakes.provider import FakeProvider
from fakes.provider_calls import ask, every_wire, failure, serving
from fakes.telegram import FakeTelegram
from harness import Process
from sayso.runner.contracts.errors import SetupError
from sayso.runner.models import open_model


@asynccontextmanager
async def socks5():
    """Yields its port, and the loopback ports that it has been asked for."""
    asked = []

    async def copy(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65_536):
                writer.write(data)
        writer.close()

    async def handle(reader, writer):
        await reader.readexactly((await reader.readexactly(2))[1])
        writer.write(b"\5\0")
        asked.append(int.from_bytes((await reader.readexactly(10))[-2:]))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", asked[-1])
        writer.write(b"\5\0\0\1" + bytes(6))
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    server = await asyncio.start_server(handle, "127.0.0.1", 0)
    try:
        yield server.sockets[0].getsockname()[1], asked
    finally:
        server.close()


@pytest.mark.slow
@every_wire
async def test_a_model_is_reached_through_a_socks_proxy(wire, monkeypatch):
    async with socks5() as (port, asked):
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
        async with serving("ok", wire) as (provider, model):
            assert (await ask(model)).text == "ok"
    assert [f"http://127.0.0.1:{port}" for port in asked] == [provider.origin]


async def test_a_proxy_that_is_down_is_named(monkeypatch):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{held.getsockname()[1]}")
        async with serving("ok") as (_, model):
            assert "all_proxy" in str(await failure(model))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ALL_PROXY", "socks4://me:hunter2@127.0.0.1:1080"),
        ("https_proxy", "socks5://127.0.0.1:1080"),
        ("HTTP_PROXY", "http://127.0.0.1:port"),
    ],
)
async def test_a_proxy_that_cannot_be_used_is_named_and_not_quoted(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=name) as caught:
        async with open_model("ollama:m", {}):
            pass
    assert "hunter2" not in str(caught.value)


@pytest.mark.slow
async def test_sayso_runs_with_the_socks_address_that_a_desktop_sets(tmp_path):
    async with socks5() as (port, asked), FakeTelegram() as chat, FakeProvider(lambda _: "Hello") as provider:
        env = {"ALL_PROXY": f"socks://127.0.0.1:{port}/"}
        async with Process(tmp_path, [chat], provider, env=env) as process:
            await chat.say(1, "hi")
            await until(lambda: any(shown.text == "Hello" for shown in chat.shown), 60)
    assert asked and "Traceback" not in process.log.read_text()
