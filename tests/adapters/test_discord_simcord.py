"""A second opinion: the adapter against simcord, a model of Discord that someone else wrote."""

import discord
import pytest
import simcord

from fakes.inbox import RecordingInbox, deliver
from sayso.adapters.discord.channel import DiscordChannel
from sayso.runner.contracts.channel import Button, File, Form, Post

CARD = Post(title="Run it?", verbatim="ls", buttons=(Button("no:1", "Deny", "danger"),))


@pytest.fixture
def simulate(monkeypatch):
    """Play a scenario where the adapter would connect. simcord logs the client in by itself."""

    async def simulate(scenario):
        channel, inbox = DiscordChannel("unused"), RecordingInbox()

        async def start(client, token):
            async with simcord.run(client) as env:
                guild = env.create_guild()
                general = guild.create_text_channel("general")
                member = guild.add_member(env.create_user("member"))
                await member.send(general, f"{client.user.mention} hello")
                await scenario(env, channel, inbox, general, member)

        monkeypatch.setattr(discord.Client, "start", start)
        await channel.listen(inbox)

    return simulate


async def test_a_mention_is_answered_in_a_thread_with_a_card_and_a_form(simulate):
    async def scenario(env, channel, inbox, general, member):
        [message] = inbox.messages
        assert (message.text, message.addressed) == ("hello", True)
        await channel.acknowledge(message)
        await deliver(channel, message.place, Post(text="word " * 500))
        await deliver(channel, message.place, Post(file=File("a.txt", b"abc")))
        [sent] = await deliver(channel, message.place, CARD)
        await env.settle()
        [thread] = general.threads
        assert (str(thread.id), len(thread.history())) == (message.place.thread, 4)

        inbox.on_press = lambda press: Form("why:1", "Deny", "Why?") if press.text is None else press.text
        form = await member.click(thread.last_message, label="Deny")
        result = await member.submit_modal(form, {"text": "too much"})
        assert (result.response.content, result.ephemeral) == ("too much", True)

        await channel.edit(message.place, sent, Post(title="Denied", verbatim="`" * 1400))
        assert (thread.last_message.components, len(thread.last_message.embeds)) == ([], 1)

    await simulate(scenario)


async def test_a_command_is_answered_privately(simulate):
    async def scenario(env, channel, inbox, general, member):
        result = await member.slash(general, "sayso deny", arguments="k3x9 too much")
        [answer] = result.followups or [result.response]
        assert (answer.content, answer.ephemeral) == ("Did deny k3x9 too much", True)

    await simulate(scenario)


async def test_a_dm_is_answered_and_an_attachment_is_read(simulate):
    async def scenario(env, channel, inbox, general, member):
        await member.send(general, "read this", attachments=[("a.txt", b"abc")])
        assert await channel.download(inbox.messages[-1].attachments[0], 3) == b"abc"
        await member.send_dm("hello")
        message = inbox.messages[-1]
        assert message.private and message.place == await channel.direct(message.sender.id)
        await deliver(channel, message.place, Post(text="Done"))
        assert member.user.dm_channel.last_message.content == "Done"

    await simulate(scenario)
