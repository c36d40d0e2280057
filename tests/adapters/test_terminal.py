"""The terminal channel, through the client's `BotSocket`."""

import asyncio
import json
import stat
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from fakes.inbox import RecordingInbox, listening
from fakes.platform import until
from sayso.adapters import terminal
from sayso.adapters.terminal import OWNER, PLACE, TerminalChannel
from sayso.bot.chat import connection
from sayso.bot.chat.connection import BotSocket, ChatError, Lost
from sayso.runner.contracts.channel import Button, File, NotSent, PlatformRefused, Post, Press

CARD = Post(
    title="refund", verbatim="{}", buttons=(Button("approve:k3", "Approve"), Button("deny:k3", "Deny"))
)


@pytest.fixture
async def inbox(tmp_path):
    async with listening(TerminalChannel(tmp_path)) as inbox:
        yield inbox


async def take(client):
    async with client.next_post() as shown:
        return shown


async def show(channel, client, post, key="key"):
    _, (_, shown) = await asyncio.gather(channel.send(PLACE, post, key), take(client))
    return shown


async def test_the_address_file_is_private_and_goes_on_exit(tmp_path):
    async with listening(TerminalChannel(tmp_path)):
        assert stat.S_IMODE((tmp_path / "terminal.json").stat().st_mode) == 0o600
        assert json.loads((tmp_path / "terminal.json").read_text())["url"].startswith("ws://127.0.0.1:")
    assert list(tmp_path.iterdir()) == []


async def test_a_wrong_token_or_a_browser_is_refused(tmp_path, inbox):
    address = json.loads((tmp_path / "terminal.json").read_text())
    right = {"Authorization": f"Bearer {address['token']}"}
    async with aiohttp.ClientSession() as http:
        for headers in ({}, {"Authorization": "Bearer wröng"}, right | {"Origin": "http://127.0.0.1"}):
            with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                await http.ws_connect(address["url"], headers=headers)


async def test_messages_commands_and_presses_come_from_the_owner_in_private(tmp_path, inbox):
    async with BotSocket.open(tmp_path, attach=True) as client:
        await client.say("héllo \udcff", "m1")
        assert await client.command("deny k3 too much") == Post(text="Did deny k3 too much")
        assert await client.press("deny:k3", "why") == "Pressed deny:k3"
    [message], [command] = inbox.messages, inbox.commanded
    assert (message.place, message.id, message.sender, message.text) == (PLACE, "m1", OWNER, "héllo ?")
    assert message.private and command.private and command.discreet
    assert inbox.presses == [Press(OWNER, "deny:k3", "why")]
    assert await inbox.channel.direct(OWNER.id) == PLACE
    with pytest.raises(PlatformRefused):
        await inbox.channel.direct("terminal:guest")


async def test_the_longest_message_arrives_and_a_longer_one_is_refused(tmp_path, inbox):
    longest = "😀" * terminal.MESSAGE_CHARACTERS
    async with BotSocket.open(tmp_path, attach=False) as client:
        await client.say(longest, "m1")
        with pytest.raises(ChatError, match="1,000,000"):
            await client.say(longest + "!", "m2")
    assert [message.text for message in inbox.messages] == [longest]


async def test_a_message_that_cannot_be_stored_is_reported(tmp_path, inbox):
    inbox.full = True
    async with BotSocket.open(tmp_path, attach=True) as client:
        with pytest.raises(ChatError, match="could not take"):
            await client.say("hi", "m1")


async def test_nothing_is_sent_until_a_client_attaches(tmp_path, inbox):
    async with BotSocket.open(tmp_path, attach=False):
        with pytest.raises(NotSent):
            await inbox.channel.send(PLACE, Post("hi"), "key")
        with pytest.raises(NotSent):
            await inbox.channel.edit(PLACE, "key", Post("hi"))
    inbox.online = False
    async with BotSocket.open(tmp_path, attach=True) as client:
        assert inbox.online
        post = Post("hi", notes=("a",), answers=("m1",), outcome="done", data=({"id": [1]},))
        assert await show(inbox.channel, client, post) == post


async def test_a_post_that_the_client_never_showed_does_not_count(tmp_path, inbox):
    with pytest.raises(BrokenPipeError):
        async with BotSocket.open(tmp_path, attach=True) as client:
            sending = asyncio.create_task(inbox.channel.send(PLACE, Post("hi"), "key"))
            async with client.next_post():
                raise BrokenPipeError
    with pytest.raises(ConnectionError):
        await sending


async def test_posts_wait_for_a_silent_client_without_further_doubts(tmp_path, inbox, monkeypatch):
    async with BotSocket.open(tmp_path, attach=True) as client:
        with monkeypatch.context() as patch, pytest.raises(ConnectionError):
            patch.setattr(terminal, "CONFIRM_SECONDS", 0.01)
            await inbox.channel.send(PLACE, Post("hi"), "key")
        with pytest.raises(NotSent):
            await inbox.channel.send(PLACE, Post("hi"), "key")
        inbox.online = False
        await take(client)
        await until(lambda: inbox.online)
        assert await show(inbox.channel, client, Post("next"), "next") == Post("next")


@pytest.mark.parametrize("dies", ["chat", "bot"])
@pytest.mark.parametrize("by_edit", [False, True], ids=["sent", "in the place of progress"])
async def test_a_post_that_may_have_been_printed_is_marked_as_a_possible_repeat(tmp_path, dies, by_edit):
    def post(channel):
        return (
            channel.edit(PLACE, "key", Post("Paid")) if by_edit else channel.send(PLACE, Post("Paid"), "key")
        )

    async with listening(TerminalChannel(tmp_path)) as inbox:
        with suppress(BrokenPipeError):
            async with BotSocket.open(tmp_path, attach=True) as client:
                posting = asyncio.create_task(post(inbox.channel))
                async with client.next_post() as (_, first):
                    if dies == "chat":
                        raise BrokenPipeError
        await asyncio.gather(posting, return_exceptions=True)
    async with listening(TerminalChannel(tmp_path), inbox), BotSocket.open(tmp_path, attach=True) as client:
        _, (_, second) = await asyncio.gather(post(inbox.channel), take(client))
        other = await show(inbox.channel, client, Post("Paid"), "other key")
    assert first == other == Post("Paid")
    assert second.text == "Paid" and second.notes[0].startswith("Possible repeat")


async def test_every_client_gets_every_post_and_one_far_behind_is_dropped(tmp_path, inbox, monkeypatch):
    monkeypatch.setattr(terminal, "MOST_UNCONFIRMED", 3)
    async with (
        BotSocket.open(tmp_path, attach=True) as quick,
        BotSocket.open(tmp_path, attach=True) as slow,
    ):
        for text in "abcde":
            assert (await show(inbox.channel, quick, Post(text), text)).text == text
        assert [(await take(slow))[0] for _ in range(3)] == ["a", "b", "c"]
        with pytest.raises(Lost):
            await take(slow)


async def test_an_open_card_is_offered_after_a_restart_until_it_is_decided(tmp_path):
    channel, inbox = TerminalChannel(tmp_path), RecordingInbox()
    async with listening(channel, inbox), BotSocket.open(tmp_path, attach=True) as client:
        await show(channel, client, CARD, "card")
        await show(channel, client, Post("Working", buttons=(Button("stop:t1", "Stop"),)), "progress")
    channel = TerminalChannel(tmp_path)
    async with listening(channel, inbox):
        async with BotSocket.open(tmp_path, attach=False) as client:
            assert client.open_cards == {"card": CARD}
        with pytest.raises(NotSent):
            await channel.edit(PLACE, "card", replace(CARD, buttons=()))
        async with BotSocket.open(tmp_path, attach=False) as client:
            assert client.open_cards == {} and "card:card" not in inbox.saved


@pytest.mark.parametrize("name", ["report.csv", "../../report.csv", "é" * 300 + ".csv", "..", "a\0\x1b.csv"])
async def test_a_file_is_saved_in_the_home_whatever_its_name(tmp_path, inbox, name):
    async with BotSocket.open(tmp_path, attach=True) as client:
        shown = await show(inbox.channel, client, Post(file=File(name, b"\xff1,2")))
    path = Path(shown.notes[0].removeprefix("Saved "))
    assert path.resolve().parent == tmp_path / "downloads" / "key"
    assert (path.read_bytes(), path.suffix) == (b"\xff1,2", Path(name).suffix)


async def test_a_client_waits_out_a_stale_address_and_tells_its_new_holder_nothing(tmp_path):
    knocked, heard = asyncio.Event(), []

    async def other_program(request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"proof": "other", "commands": [], "cards": {}})
        heard.extend([frame async for frame in socket])
        knocked.set()
        return socket

    async def say():
        async with BotSocket.open(tmp_path, attach=True) as client:
            await client.say("private", "m1")

    app = web.Application()
    app.router.add_get("/", other_program)
    async with TestServer(app) as other:
        stale = {"url": str(other.make_url("/")), "token": "old", "proof": "old"}
        (tmp_path / "terminal.json").write_text(json.dumps(stale))
        saying = asyncio.create_task(say())
        await knocked.wait()
        async with listening(TerminalChannel(tmp_path)) as inbox:
            await saying
    assert (heard, inbox.messages[0].text) == ([], "private")


async def test_a_home_that_nobody_serves_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.01)
    with pytest.raises(ChatError, match="sayso run"):
        async with BotSocket.open(tmp_path, attach=False):
            pass
