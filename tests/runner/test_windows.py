"""A long conversation keeps a small prompt."""

import asyncio

from fakes.chat import ScriptedModel, obey, said
from fakes.platform import until
from sayso import Call, CallResult, ModelError, Reply, tool
from sayso.runner.contracts.tool import Result
from sayso.runner.journal import Journal

SMALL = '[window]\ntasks = 4\n[[rules]]\ntool = "ship"\ndecision = "allow"\n'


def summariser():
    return ScriptedModel(lambda request: "SUMMARY", "summariser")


async def chat_on(bot, turns, text="turn"):
    for n in range(turns):
        await bot.chat.ask(1, f"{text} {n}")
        await until(lambda: not bot.parts.work)


def prompt(bot):
    return "\n".join(turn.text for turn in bot.model.requests[-1].turns)


async def test_old_turns_give_way_to_a_summary_and_a_record_while_a_waiting_card_stays(team, shop):
    bot = await team(toml=SMALL, models={"summary": summariser()})
    await bot.chat.ask(1, 'do ship {"item": "lamp"}')
    await bot.chat.say(1, 'do refund {"cents": 1}')
    denied = await bot.chat.card()
    await bot.chat.press(1, denied, "Deny")
    await bot.chat.sees("Result: Denied")
    await bot.chat.say(1, 'do refund {"cents": 2}')
    waiting = await bot.chat.card()
    await chat_on(bot, 25)
    assert max(len(request.turns) for request in bot.model.requests) < 20
    assert all(
        part in prompt(bot)
        for part in ["SUMMARY", '"lamp", "wait": false}: done', "false}: denied", "Waiting"]
    )

    await bot.restart()
    await bot.chat.press(1, waiting, "Approve")
    await bot.chat.sees("refund 2")
    await chat_on(bot, 6)
    assert "summariser" in await bot.chat.command(1, "cost model") and shop.ran[-1] == ("refund", 2)


async def test_a_summary_is_made_off_the_replys_path_and_new_overrules_it(team):
    finish = asyncio.Event()

    async def slow(request):
        await finish.wait()
        return "SUMMARY"

    bot = await team(toml=SMALL, models={"summary": (summary := ScriptedModel(slow))})
    for n in range(7):
        await bot.chat.ask(1, f"turn {n}")
    assert len(summary.requests) == 1
    await bot.chat.command(1, "new")
    finish.set()
    await until(lambda: not bot.parts.work)
    await bot.chat.ask(1, "hi")
    assert len(bot.model.requests[-1].turns) == 1


async def test_the_mark_of_outside_text_follows_it_into_a_summary(team):
    bot = await team(toml=SMALL, models={"summary": summariser()})
    await bot.chat.ask(1, "do review")
    await chat_on(bot, 8)
    assert "Lovely" not in prompt(bot)
    await bot.chat.say(1, "do ship")
    assert "outside text from review" in (await bot.chat.card()).text


async def test_the_prompt_stays_small_even_if_no_summary_can_be_had(team):
    def refuse(request):
        raise ModelError("refused", "No.")

    bot = await team(toml=SMALL, models={"summary": ScriptedModel(refuse)})
    await chat_on(bot, 30)
    assert max(len(request.turns) for request in bot.model.requests) < 20


async def test_too_long_leads_to_compaction_and_one_retry(team):
    def script(request):
        if len(request.turns) > 4 or said(request) == "huge":
            raise ModelError("too_long", "Too long: start afresh with new.")
        return obey(request)

    bot = await team(script, models={"summary": summariser()})
    await chat_on(bot, 3)
    assert bot.chat.endings()[-1].text == "Heard: turn 2" and "SUMMARY" in prompt(bot)
    assert (await bot.chat.ask(1, "huge")).text == "Too long: start afresh with new."


async def test_in_one_long_task_old_results_shrink_to_handles_and_stay_paired(team):
    @tool(risk="read")
    async def page(n: int) -> str:
        return "filler " * 500 + f"END{n}"

    def script(request):
        results = [turn for turn in request.turns if isinstance(turn, CallResult)]
        if len(results) < 12:
            return [Call("page", {"n": len(results)}), Call("look")]
        if len(results) == 12:
            return Call("read_result", {"handle": results[0].text.split('"')[1], "find": "END0"})
        return Reply(results[-1].text)

    bot = await team(script, tools=[page], toml="[window]\ntokens = 1_500")
    assert (await bot.chat.ask(1, "go")).text.endswith("END0")


async def test_the_start_of_the_prompt_is_the_same_from_turn_to_turn_and_across_a_restart(team):
    bot = await team()
    await bot.chat.ask(1, "do look")
    await bot.restart()
    await bot.chat.ask(1, "hi")
    *_, before, after = bot.model.requests
    assert (before.instructions, before.tools) == (after.instructions, after.tools)
    assert after.turns[: len(before.turns)] == before.turns


async def test_new_straight_after_a_stop_leaves_the_conversation_whole(team, shop):
    bot = await team()
    await bot.chat.say(1, 'do look {"wait": true}')
    await until(lambda: shop.ran)
    commands = asyncio.gather(bot.chat.command(1, "stop"), bot.chat.command(1, "new"))
    shop.release.set()
    await commands
    await bot.restart()
    assert (await bot.chat.ask(1, "hi")).text == "Heard: hi"


async def test_the_sources_of_outside_text_do_not_pile_up(team):
    @tool(risk="read")
    async def page(n: int) -> Result:
        """A page."""
        return Result("text", untrusted_from=(f"site{n}.example",))

    def script(request):
        return obey(request) if request.tools else "A summary."

    bot = await team(script, tools=[page], toml="[window]\ntasks = 4")
    for turn in range(12):
        await bot.chat.ask(4, "do " + "; ".join(f'page {{"n": {turn * 5 + n}}}' for n in range(5)))
    state = await bot.parts.store.transact(lambda tx: Journal(tx, str(bot.chat.dm(4))).state)
    assert state.compacted and "site59.example" in state.untrusted_from and len(state.untrusted_from) <= 20
