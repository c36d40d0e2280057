import asyncio
import json
import time

import pytest
import time_machine

from fakes.chat import ScriptedModel, obey, said
from fakes.platform import until
from sayso import Call, Reply, Said, Usage

PRICES = "[prices.scripted]\ninput = 3\noutput = 15\n"
ALLOW = '[[rules]]\ntool = "ship"\ndecision = "allow"\n'


def delegate(*tasks, **more):
    return f"do delegate {json.dumps({'tasks': tasks, **more})}"


async def test_children_run_side_by_side_with_fresh_context_and_only_the_parent_answers(team, shop):
    bot = await team()
    await bot.chat.ask(4, "my secret is plums")
    await bot.chat.say(
        4, delegate('do look {"item": "a", "wait": true}', 'do look {"item": "b", "wait": true}')
    )
    await until(lambda: len(shop.ran) == 2)
    shop.release.set()
    answer = await bot.chat.sees("## Task 1 (done)\nResult: look a")
    assert "✓ delegate · ✓ look ×2" in answer.text and len(bot.chat.shown) == 2
    children = [request for request in bot.model.requests if request.turns[0].text.startswith("do look")]
    assert len(children) == 4 and "plums" not in repr(children)


async def test_a_child_has_only_the_tools_that_it_was_given(team, shop):
    bot = await team(toml=ALLOW)
    assert "no tool called 'ship'" in (await bot.chat.ask(4, delegate("do ship", tools=["look"]))).text
    nested = delegate(delegate("do ship", tools=["ship"]), tools=["delegate"])
    assert "Not among your tools: ship" in (await bot.chat.ask(4, nested)).text
    assert not shop.ran


async def test_depth_and_width_are_bounded(team):
    bot = await team()
    assert "Give from 1 to 5 tasks" in (await bot.chat.ask(4, delegate(*"abcdef"))).text
    assert "Heard: deep" in (await bot.chat.ask(4, delegate(delegate("deep")))).text
    assert "no tool called 'delegate'" in (await bot.chat.ask(4, delegate(delegate(delegate("deeper"))))).text


async def test_the_mark_of_outside_text_goes_down_to_children_and_back_up(team):
    bot = await team(toml=ALLOW)
    await bot.chat.ask(1, delegate("do review"))
    await bot.chat.say(1, delegate("do ship"))
    assert "outside text from review" in (await bot.chat.card()).text


async def test_children_stop_with_their_parent(team, shop):
    bot = await team()
    await bot.chat.say(1, delegate("do ship", delegate('do look {"wait": true}')))
    card = await bot.chat.card()
    await until(lambda: shop.ran)
    await bot.chat.command(1, "stop")
    await until(lambda: bot.chat.endings() and not card.buttons and not bot.parts.work)
    assert {status for (status,) in await bot.parts.store.read("SELECT status FROM tasks")} == {"stopped"}


def delegating(child):
    """Hands "go" to five children, each of which runs `child`."""

    def script(request):
        if not request.turns[0].text.startswith("go"):
            return child(request)
        return Call("delegate", {"tasks": list("abcde")}) if len(request.turns) == 1 else "All done."

    return script


def endless(request):
    return Reply(
        calls=(Call("look", {"item": str(len(request.turns))}),), usage=Usage(100, request.max_tokens)
    )


@pytest.mark.parametrize(("label", "outcome"), [("Extend", "done"), ("End the task", "limit")])
async def test_children_share_their_parents_budget_and_its_one_card(team, label, outcome):
    bot = await team(delegating(endless), toml=f"{PRICES}[limits]\ntask_usd = 0.3\noutput_tokens = 4_096")
    await bot.chat.say(1, "go")
    card = await bot.chat.card("Extend")
    while await bot.parts.store.read("SELECT 1 FROM tasks WHERE status != 'waiting'"):
        await asyncio.sleep(0.01)
    [row] = (await bot.chat.answer_to(1, "cost task")).data
    assert 0.2 < row["usd"] <= 0.3 and len(bot.chat.find("Spend more")) == 1
    bot.model.script = delegating(lambda request: "A part is done.")
    await bot.chat.press(1, card, label)
    assert [post.outcome for post in await until(bot.chat.endings)] == [outcome]
    assert len(bot.chat.find("Spend more")) == 1
    assert not await bot.parts.store.read("SELECT 1 FROM tasks WHERE status = 'waiting'")


async def test_a_crash_during_a_delegation_books_little_for_the_calls_that_it_cut_off(team, monkeypatch):
    monkeypatch.setattr("sayso.runner.core.metering.EVERY", 1_000)
    monkeypatch.setattr("sayso.runner.core.metering.TOKENS_A_SECOND", 0.25)
    bot = await team(delegating(lambda request: asyncio.Future()), toml=PRICES)
    await bot.chat.say(1, "go")
    await until(lambda: len(bot.model.requests) == 6)
    await bot.crash()
    bot.model.script = delegating(lambda request: "A part is done.")
    await bot.restart()
    await bot.chat.sees("All done.")
    [row] = (await bot.chat.answer_to(1, "cost task")).data
    assert row["usd"] < 0.06 and not bot.chat.find("Spend more")


async def test_children_share_their_parents_steps_and_leave_it_one_to_answer_in(team):
    bot = await team(delegating(endless), toml="limits.steps = 9")
    assert (await bot.chat.ask(1, "go")).text == "All done."
    assert len(bot.model.requests) == 9 and "limit of 9 steps" in bot.model.requests[-1].turns[-1].text


async def test_children_share_their_parents_time(team):
    with time_machine.travel(time.time()) as clock:

        def slow(request):
            clock.shift(250)
            return endless(request)

        bot = await team(delegating(slow))
        assert (await bot.chat.ask(1, "go")).text == "All done."
    assert "time limit of 600 seconds" in bot.model.requests[-1].turns[-1].text
    assert len(bot.model.requests) <= 2 + 5 + 2


async def test_a_squad_plans_works_and_judges_each_with_its_model_across_a_crash(team, shop):
    def plan(request):
        return (
            Call("delegate", {"tasks": ["do ship", "do look"]})
            if isinstance(request.turns[-1], Said)
            else obey(request)
        )

    models = {
        "planner": ScriptedModel(plan),
        "worker": ScriptedModel(obey),
        "judge": ScriptedModel(lambda _: "ACCEPT"),
    }
    bot = await team(toml="[squad]\nenabled = true", models=models)
    await bot.chat.say(4, "ship it", chat=7)
    card = await bot.chat.card()
    await bot.restart()
    await bot.chat.press(1, card, "Approve")
    await bot.chat.sees("## The judge (done)\nACCEPT", card.place)
    [judged] = models["judge"].requests
    assert (
        "ship it" in judged.turns[0].text and "[Receipt: ✓ ship]" in judged.turns[0].text and not judged.tools
    )
    assert {tool.name for tool in models["planner"].requests[0].tools} == {"delegate", "ask", "read_result"}
    assert shop.ran.count(("ship", "")) == 1 and not bot.model.requests


async def test_width_bounds_all_the_delegations_of_one_step(team, shop):
    many = [Call("delegate", {"tasks": ['do look {"wait": true}'] * 5})] * 3
    bot = await team(lambda r: many if said(r) == "go" else obey(r))
    await bot.chat.say(4, "go")
    await until(lambda: len(shop.ran) >= 5)
    assert len(await bot.parts.store.read("SELECT 1 FROM tasks WHERE parent IS NOT NULL")) == 5


async def test_stopping_a_delegating_task_leaves_open_cards_alone(team, shop):
    bot = await team()
    await bot.chat.say(1, "do ship")
    await bot.chat.card()
    await bot.chat.say(1, "do delegate " + json.dumps({"tasks": ['do look {"wait": true}']}))
    await until(lambda: shop.ran)
    await bot.chat.command(1, "stop")
    assert await bot.parts.store.read("SELECT 1 FROM cards WHERE verdict IS NULL")
