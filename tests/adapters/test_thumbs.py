"""A thumb on an answer, all the way from each platform to `cost`."""

import asyncio

import pytest

from fakes.chat import FakeChat
from fakes.discord import FakeDiscord
from fakes.slack import FakeSlack
from fakes.telegram import FakeTelegram

TEN_CENTS_A_CALL = """
prices.scripted = { input = 1000.0, output = 0.0 }
limits = { task_usd = 100, person_daily_usd = 100, daily_usd = 100 }
"""


@pytest.mark.parametrize("fake", [FakeTelegram, FakeSlack, FakeDiscord])
async def test_cost_shows_what_an_accepted_task_costs(bot, fake):
    async with fake(rate_limits=False, check=False) as platform:
        desk = FakeChat()
        running = await bot(platforms=[platform, desk], toml=TEN_CENTS_A_CALL)
        answers = {}
        for text, chat in (("good", 7), ("poor", None), ("unrated", None)):
            await platform.say(4, text, chat=chat)
            answers[text] = await platform.sees(text)
        await platform.say(4, "last")
        async with asyncio.timeout(20):  # an answer is shown before its message is on record
            while len(await running.parts.store.read("SELECT 1 FROM answers")) < 4:
                await asyncio.sleep(0.01)

        await platform.react(5, answers["unrated"], "👍")  # neither the requester nor an owner
        await platform.react(4, answers["poor"], "👎")
        await platform.react(4, answers["good"], "👍")

        async with asyncio.timeout(20):
            while (row := (await desk.answer_to(1, "cost person")).data[0])["usd_per_accepted"] != 0.2:
                await asyncio.sleep(0.01)
        assert (row["tasks"], row["usd"], row["accepted"]) == (4, 0.4, 1)
        await running.stop()
