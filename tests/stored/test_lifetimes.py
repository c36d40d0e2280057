"""A plugin's fact gets the same checks as the model's."""

import pytest

from sayso import Context, tool


@pytest.mark.parametrize("days", [-1, 1e9, float("nan")])
async def test_a_fact_with_an_impossible_lifetime_is_refused_and_replaces_nothing(bot, days):
    @tool(own_space="run")
    async def note(ctx: Context) -> None:
        await ctx.memory.remember("I take tea", days=days)

    chat = (await bot(tools=[note])).chat
    await chat.ask(4, 'do remember {"fact": "I take tea"}')
    before = await chat.command(4, "memory")
    answer = await chat.ask(4, "do note")
    assert await chat.command(4, "memory") == before
    assert "0 to 36,500 days" in answer.text
