"""The console's chat, through the routes that its scripts use."""

import pytest

from sayso import Context, tool


async def test_messages_outlast_a_restart_and_are_their_persons_alone(served):
    bot = await served()
    token = await bot.token(4)
    await bot.reaches("done", await bot.say("hello", token), token)
    await bot.delivered()
    await bot.restart()
    shown = await bot.get("/console/messages", token)
    assert [(each["mine"], each["text"]) for each in shown] == [(True, "hello"), (False, "Heard: hello")]
    assert await bot.get("/console/messages") == []


async def test_an_attachment_is_read_even_after_a_restart(served):
    bot = await served()
    await bot.post("/api/commands", {"text": "pause"})
    task = await bot.say("", files=[("notes.txt", "text/plain", "Tea at four, café".encode())])
    await bot.restart()
    await bot.post("/api/commands", {"text": "resume"})
    await bot.reaches("done", task)
    assert "Tea at four, café" in repr(bot.model.requests[0].turns)


async def test_too_much_attached_is_refused(served):
    bot = await served(toml="[limits]\nattachments = 1\nattachment_bytes = 1_000")
    await bot.say("hi", files=[("a.txt", "text/plain", b"a")] * 2, status=413)
    await bot.say("hi", files=[("a.txt", "text/plain", b"a" * 1_000_000)], status=413)
    assert await bot.get("/console/messages") == []


async def test_a_file_goes_to_its_conversations_person_alone(served):
    @tool(risk="read")
    async def report(ctx: Context) -> str:
        """Send a report."""
        await ctx.chat.post_file('a "b"\n.html', b"<script>\xff")
        return "sent"

    bot = await served(tools=[report])
    token = await bot.token(4)
    await bot.reaches("done", await bot.say("do report", token), token)
    await bot.delivered()
    [path] = [f"/console/files/{m['id']}" for m in await bot.get("/console/messages", token) if m["file"]]
    async with bot.request("GET", path, token) as response:
        assert (response.content_type, await response.read()) == ("application/octet-stream", b"<script>\xff")
    await bot.get(path, status=404)


@pytest.mark.parametrize(
    ("browser", "chosen", "zone"),
    [
        ("Asia/Calcutta", "", "Asia/Calcutta"),
        ("Asia/Tokyo", "America/Lima", "America/Lima"),
        ("Etc/Unknown", "", "Europe/Berlin"),
        ("America", "", "Europe/Berlin"),
    ],
)
async def test_the_browsers_zone_ranks_below_a_chosen_one_and_above_the_bots(served, browser, chosen, zone):
    bot = await served(toml='timezone = "Europe/Berlin"')
    answer = await bot.post("/console/commands", {"text": f"timezone {chosen}", "timezone": browser})
    assert zone in answer["text"]
