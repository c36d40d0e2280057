"""A long call parks its task, asks about its own steps, and is not resumed after a crash."""

import pytest

from fakes.platform import until
from sayso import Context, tool

ALLOW = '[[rules]]\ntool = "build"\ndecision = "allow"'


@pytest.fixture
async def building(team):
    ended = []

    @tool(background=True)
    async def build(ctx: Context) -> str:
        try:
            return f"agreed: {await ctx.confirm('an edit', 'a.py')}"
        finally:
            ended.append(ctx.call_id)

    bot = await team(tools=[build], toml=ALLOW)
    await bot.chat.say(1, "do build")
    return bot, await bot.chat.card(), ended


@pytest.mark.parametrize(("label", "agreed"), [("Approve", True), ("Deny", False)])
async def test_it_blocks_nothing_and_gets_the_decision_on_its_step(building, label, agreed):
    bot, card, _ = building
    assert "Allow an edit?" in card.text and (await bot.chat.ask(1, "hi")).text == "Heard: hi"
    await bot.chat.press(1, card, label)
    await bot.chat.sees(f"agreed: {agreed}")


async def test_stop_ends_it(building):
    bot, card, ended = building
    await bot.chat.command(1, "stop")
    await until(lambda: ended and not card.buttons)


async def test_a_restart_reports_it_as_interrupted_and_closes_its_card(building):
    bot, card, _ = building
    await bot.restart()
    assert "? build may have run" in (await bot.chat.sees("A restart interrupted `build`")).text
    assert not card.buttons


async def test_its_steps_are_decided_on_the_terms_of_its_edited_arguments(bot):
    @tool(background=True)
    async def deploy(to: str, ctx: Context) -> bool:
        return await ctx.confirm("a push", to)

    rules = """
    rules = [
        { tool = "deploy", args.to.const = "production", decision = "ask" },
        { tool = "deploy", decision = "ask", approvers = "chat:4" },
    ]
    """
    chat = (await bot(tools=[deploy], toml=rules)).chat
    await chat.say(4, 'do deploy {"to": "test"}', chat=1)
    await chat.press(4, await chat.card(), "Edit", typed='{"to": "production"}')
    await chat.press(1, await chat.sees("its arguments were edited"), "Approve")
    assert "It waits for an owner" in await chat.press(4, await chat.sees("Allow a push?"), "Approve")
