import asyncio

import pytest

from fakes.chat import ScriptedModel, obey
from fakes.platform import until
from fakes.provider import FakeProvider
from sayso import Call, ModelError, Reply, Usage, tool

PRICES = "[prices.scripted]\ninput = 3\noutput = 15\n[prices.fake-model]\ninput = 3\noutput = 15\n"


def runaway(request):
    """Never stops, and writes all that it may."""
    call = Call("look", {"item": str(len(request.turns))})
    return Reply(calls=(call,), usage=Usage(1_000, request.max_tokens))


def bill(usages):
    return sum(usage.input * 3 + usage.output * 15 for usage in usages) / 1e6


async def spent(bot, by="day"):
    return {row["id"]: row for row in (await bot.chat.answer_to(1, f"cost {by}")).data}


@pytest.mark.parametrize(
    ("toml", "reason", "calls"),
    [
        ("[limits]\nsteps = 3", "limit of 3 steps", 3),
        ("[limits]\ntask_tokens = 14_000", "limit of 14,000 tokens", 3),
        (PRICES + "[limits]\nperson_daily_usd = 0.15", "you past your daily limit of $0.15", 3),
        (PRICES + "[limits]\ndaily_usd = 0", "today's spending past its limit of $0.00", 0),
    ],
)
async def test_each_limit_ends_a_runaway_task_with_a_plain_reason(team, toml, reason, calls):
    bot = await team(runaway, toml=toml)
    ending = await bot.chat.ask(4, "go")
    assert (ending.outcome, len(bot.model.requests)) == ("limit", calls) and reason in ending.text


async def test_time_runs_out_in_a_model_call_but_not_while_a_card_waits(team):
    bot = await team(
        lambda r: asyncio.Future() if "hang" in r.turns[-1].text else obey(r),
        toml="limits.task_seconds = 0.5",
    )
    await bot.chat.say(1, "do ship")
    card = await bot.chat.card()
    assert "time limit of 0.5 seconds" in (await bot.chat.ask(4, "hang")).text
    await bot.chat.press(1, card, "Approve")
    await bot.chat.sees("Result: ship")


async def test_output_is_lowered_to_fit_the_tasks_cap_which_an_owner_can_extend(team):
    bot = await team(runaway, toml=PRICES + "[limits]\ntask_usd = 0.10")
    await bot.chat.say(4, "go", chat=7)
    card = await bot.chat.card("Extend")
    caps = [request.max_tokens for request in bot.model.requests]
    assert "past its limit of $0.10" in card.text and caps[0] == 4_096 and 1_024 <= caps[1] < 4_096
    assert len(bot.chat.find("of its $0.10 limit")) == 1
    assert "cannot" in await bot.chat.press(4, card, "Extend")
    await bot.chat.press(1, card, "Extend")
    await until(lambda: not card.buttons)
    await bot.chat.press(1, await bot.chat.card("Extend"), "End the task")
    await bot.chat.sees("spending limit")
    assert 0.17 < bill(Usage(1_000, request.max_tokens) for request in bot.model.requests) <= 0.20


async def test_the_ledger_holds_each_kind_of_token_tool_charges_and_retries(team, monkeypatch):
    monkeypatch.setattr("sayso.runner.thinking.FIRST_BACKOFF", 0)
    usage = Usage(input=10_000, output=100, cached=6_000, cache_write=1_000)
    answers = [
        ModelError("busy", "Busy."),
        Reply(calls=(Call("costly"),), usage=usage),
        Reply("ok", usage=usage),
    ]

    def script(request):
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    @tool(risk="read", cost_usd=0.25)
    async def costly() -> None: ...

    bot = await team(
        None, tools=[costly], models={"main": ScriptedModel(script, "anthropic:claude-sonnet-4-6")}
    )
    ending = await bot.chat.ask(4, "go")
    each = (3_000 * 3 + 6_000 * 0.3 + 1_000 * 3.75 + 100 * 15) / 1e6
    row = (await spent(bot, "task"))[ending.task]
    assert row["usd"] == pytest.approx(2 * each + 0.25) and ending.notes[0].endswith("$0.28")
    assert [row[key] for key in ("input", "output", "cached", "cache_write", "retries")] == [
        20_000,
        200,
        12_000,
        2_000,
        1,
    ]
    assert (await spent(bot, "tool"))["costly"]["usd"] == 0.25
    assert [*await spent(bot, "model"), *await spent(bot, "person")] == [
        "anthropic:claude-sonnet-4-6",
        "chat:4",
    ]


async def test_a_call_of_unknown_outcome_stays_charged(team):
    bot = await team(lambda r: asyncio.Future() if len(bot.model.requests) == 1 else "ok", toml=PRICES)
    await bot.chat.say(4, "go")
    await until(lambda: bot.model.requests)
    await bot.restart()
    await bot.chat.sees("ok")
    assert (await spent(bot, "person"))["chat:4"]["usd"] > 4_096 * 15 / 1e6


async def test_owners_are_warned_once_at_80_percent_and_can_change_a_cap(team):
    bot = await team(runaway, toml=PRICES)
    assert "Use it like this" in await bot.chat.command(1, "budget daily -1")
    await bot.chat.command(1, "budget daily $0.30")
    await bot.restart()
    assert "limit of $0.30" in (await bot.chat.ask(4, "go")).text
    await until(lambda: len(bot.chat.find("of the $0.30 limit")) >= 3)
    assert sorted(s.place.chat for s in bot.chat.find("of the $0.30 limit")) == ["dm1", "dm2", "dm3"]


async def test_a_pause_holds_everything_and_loses_nothing(team):
    bot = await team()
    await bot.chat.command(1, "pause")
    await bot.chat.say(4, "hi")
    await bot.chat.sees("paused me")
    await bot.restart()
    assert "paused" in await bot.chat.command(4, "status") and not bot.model.requests
    await bot.chat.command(1, "resume")
    await bot.chat.sees("Heard: hi")


async def test_a_model_without_a_price_is_announced(team, caplog):
    await team()
    assert "No price is known for scripted" in caplog.text


@pytest.mark.parametrize("restart", ["stop", "crash"])
async def test_fifty_runaway_tasks_and_a_restart_stay_within_the_daily_cap(team, restart):
    async def script(request):
        await asyncio.sleep(0.02)
        return Reply(calls=runaway(request).calls, usage=Usage(request.size // 4, request.max_tokens))

    async with FakeProvider(script) as provider:
        env = provider.env | {"SAYSO_USERS": "chat:*"}
        bot = await team(None, env=env, toml=PRICES + "[limits]\ndaily_usd = 1.00")
        await asyncio.gather(*(bot.chat.say(person, "go") for person in range(10, 60)))
        await until(lambda: bill(provider.billed) > 0.4)
        await getattr(bot, restart)()
        await bot.start()
        await until(lambda: len({post.task for post in bot.chat.endings()}) == 50)
    # A crash between a reservation and its request leaves a charge that the provider never saw.
    unknown = await bot.rt.store.read("SELECT usd FROM charges WHERE status = 'unknown'")
    assert restart == "crash" or not unknown
    assert 0.80 - sum(usd for (usd,) in unknown) <= bill(provider.billed) <= 1.00


async def test_the_judge_does_not_wait_for_its_own_tasks_reservation(team):
    toml = PRICES + '[limits]\nperson_daily_usd = 0.11\n[check]\nrubric = "Be kind."'
    bot = await team(toml=toml, models={"judge": ScriptedModel(lambda _: "PASS")})
    await bot.chat.say(4, "hi")
    assert (await until(bot.chat.endings, 5))[0].text == "Heard: hi"
