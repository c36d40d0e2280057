import asyncio
import threading

import pytest

from fakes.chat import obey, said
from fakes.platform import until
from sayso import Call, CallResult, Context, Reply, tool


def prompt(request):
    return "\n".join(turn.text for turn in request.turns)


async def test_a_quick_answer_is_one_plain_send(team):
    bot = await team()
    await bot.chat.ask(4, "hi")
    assert [(shown.text, shown.edits) for shown in bot.chat.shown] == [("Heard: hi", 0)]
    assert bot.chat.signs_of_life == [bot.chat.dm(4)]


async def test_a_conversation_is_remembered_across_a_restart_until_new(team):
    bot = await team()
    await bot.chat.ask(4, "my cat is Miso")
    await bot.restart()
    await bot.chat.ask(4, "and?")
    assert "Miso" in prompt(bot.model.requests[-1])
    await bot.chat.ask(5, "and?")
    assert "Miso" not in prompt(bot.model.requests[-1])
    await bot.chat.command(4, "new")
    await bot.chat.ask(4, "hello")
    assert "Miso" not in prompt(bot.model.requests[-1])


async def test_a_message_delivered_twice_is_one_task(team):
    bot = await team()
    await asyncio.gather(*(bot.chat.say(4, "hi", id="same") for _ in range(3)))
    await bot.chat.ask(4, "last")
    assert [post.text for post in bot.chat.endings()] == ["Heard: hi", "Heard: last"]


async def test_in_a_group_it_answers_when_addressed_and_knows_who_said_what(team):
    bot = await team()
    for person, text in [(4, "lunch at one"), (5, "two suits me"), (6, "two it is")]:
        await bot.chat.say(person, text, chat=7, mention=False)
    await bot.chat.ask(4, "sum this up", chat=7)
    [request] = bot.model.requests
    assert [turn.text.split("\n")[0] for turn in request.turns] == [
        '[Overheard] Person 4: "lunch at one"',
        '[Overheard] Person 5: "two suits me"',
        '[Overheard] Person 6: "two it is"',
        "Person 4: sum this up",
    ]


async def test_a_stranger_costs_no_model_call_and_is_told_their_id_once(team):
    bot = await team()
    await bot.chat.say(9, "hello")
    await bot.chat.say(9, "hello?")
    await bot.chat.sees("chat:9", bot.chat.dm(9))
    await bot.chat.ask(4, "hi")
    assert len(bot.chat.find("", bot.chat.dm(9))) == len(bot.model.requests) == 1


async def test_other_bots_are_ignored_unless_listed(team):
    bot = await team(env={"SAYSO_USERS": "chat:*,chat:8"})
    await bot.chat.say(9, "hi", chat=7, bot=True)
    await bot.chat.ask(8, "listed", chat=7, bot=True)
    assert [shown.text for shown in bot.chat.shown] == ["Heard: Person 8: listed"]


async def test_the_requesters_message_joins_their_task_and_anothers_waits(team, shop):
    bot = await team()
    await bot.chat.say(4, 'do look {"wait": true}', chat=7)
    await until(lambda: shop.ran)
    await bot.chat.say(5, "me next", chat=7)
    await bot.chat.say(4, "in blue", chat=7)
    shop.release.set()
    await until(lambda: len(bot.chat.endings()) == 2)
    assert [post.text for post in bot.chat.endings()] == [
        "Heard: Person 4: in blue",
        "Heard: Person 5: me next",
    ]
    assert "me next" not in prompt(bot.model.requests[1])


async def test_neighbouring_reads_run_together_and_results_keep_the_models_order(team, shop):
    bot = await team()
    await bot.chat.say(4, 'do look {"item": "a", "wait": true}; look {"item": "b"}; ship; look {"item": "c"}')
    await until(lambda: len(shop.ran) == 2)
    shop.release.set()
    card = await bot.chat.card()
    assert len(shop.ran) == 2
    await bot.chat.press(1, card, "Approve")
    answer = await bot.chat.sees("Result: look a | look b | ship  | look c")
    assert "✓ look ×3 · ✓ ship · task " in answer.text


async def test_a_receipt_shows_what_ran_whatever_the_model_claims(team):
    bot = await team(lambda request: "All done!" if len(request.turns) > 1 else Call("broken"))
    assert (await bot.chat.ask(4, "go")).notes[0].startswith("✗ broken failed · task ")


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        (Call("nothing"), "There is no tool called 'nothing'"),
        (Call("refund", {"cents": "lots"}), "cents: Input should be a valid integer"),
        (Call("look", {"colour": "red"}), "colour: Extra inputs"),
        (Call("look", '{"item": '), "must be a JSON object"),
        (Call("look", {"item": float("nan")}), "must be a JSON object"),
        (Call("look", {"item": "\ud800"}), "must be a JSON object"),
        (Call("look", {"item": eval("[" * 40 + "]" * 40)}), "nested at most 32 deep"),
        (Reply(calls=(Call("look"),), cut_off=True), "cut off by the output limit"),
    ],
)
async def test_a_bad_call_never_runs_and_the_model_is_told_why(team, shop, reply, result):
    bot = await team(lambda request: obey(request) if len(request.turns) > 1 else reply)
    assert result in (await bot.chat.ask(4, "go")).text
    assert bot.model.requests[-1].turns[-1].error and not shop.ran


async def test_a_read_is_retried_on_a_passing_fault(team, monkeypatch):
    monkeypatch.setattr("sayso.runner.core.calls.FIRST_RETRY", 0)
    faults = [ConnectionError(), TimeoutError()]

    @tool(risk="read")
    def flaky() -> dict:
        if faults:
            raise faults.pop()
        return {"on the main thread": threading.current_thread() is threading.main_thread()}

    bot = await team(tools=[flaky])
    assert (await bot.chat.ask(4, "do flaky")).text == 'Result: {"on the main thread":false}'


async def test_a_slow_answer_streams_into_one_message_and_ends_whole(team, monkeypatch):
    monkeypatch.setattr("sayso.runner.delivery.progress.FIRST_AFTER", 0)
    monkeypatch.setattr("sayso.runner.delivery.progress.EVERY_IN_PRIVATE", 0.01)
    pieces = [letter * 3_000 for letter in "abc"]

    async def stream(request):
        for piece in pieces:
            yield piece
            await until(lambda piece=piece: bot.chat.find(piece[:50]))

    bot = await team(stream)
    await bot.chat.ask(4, "go")
    assert "".join(shown.text for shown in bot.chat.shown) == "".join(pieces)
    assert bot.chat.shown[0].edits >= 3 and not any(shown.buttons for shown in bot.chat.shown)


@pytest.mark.parametrize("text", ["think", 'do look {"wait": true}'])
async def test_stop_works_in_the_middle_of_a_model_call_or_a_tool(team, shop, text):
    bot = await team(lambda request: shop.release.wait() if said(request) == "think" else obey(request))
    await bot.chat.say(4, text)
    await until(lambda: shop.ran if "look" in text else bot.model.requests)
    assert "Stopped task" in await bot.chat.command(4, "stop")
    await until(lambda: bot.chat.endings() and not bot.parts.work)
    assert bot.chat.endings()[0].outcome == "stopped"
    assert (await bot.chat.ask(4, "hi")).text == "Heard: hi"


async def test_the_stop_button_is_for_the_requester_and_owners(team, monkeypatch):
    monkeypatch.setattr("sayso.runner.delivery.progress.FIRST_AFTER", 0)
    bot = await team()
    await bot.chat.say(4, 'do look {"wait": true}', chat=7)
    progress = await bot.chat.card("Stop")
    assert "Only the person who asked" in await bot.chat.press(5, progress, "Stop")
    assert await bot.chat.command(5, "stop", chat=7) == "Nothing of yours is running here."
    await bot.chat.press(1, progress, "Stop")
    assert await bot.chat.sees("Stopped by an owner") is progress


async def test_state_and_settings_reach_tools_and_never_the_model(team):
    @tool(risk="read")
    async def count(ctx: Context) -> str:
        ctx.state["calls"] = ctx.state.get("calls", 0) + 1
        return f"{ctx.state['calls']} {ctx.settings['api_key']} {ctx.settings['colour'] == 'mauve'}"

    toml = '[tools.count]\napi_key = "${SHOP}"\ncolour = "mauve"'
    bot = await team(tools=[count], toml=toml, env={"SHOP": "hunter2hunter2"})
    await bot.chat.say(4, "do count; ship; count")
    card = await bot.chat.card()
    await bot.restart()
    await bot.chat.press(1, card, "Approve")
    await bot.chat.sees("Result: 1 [redacted] True | ship  | 2 [redacted] True")
    assert not any(word in repr(bot.model.requests) for word in ("hunter2", "mauve"))


async def test_a_large_result_gives_the_useful_part_and_a_handle_to_the_rest(team):
    lines = [f"row {n}: nothing to see" for n in range(3_000)]
    lines[1_500], lines[2_000] = "the walrus is 41", "the otter is 7"

    @tool(risk="read")
    async def table(about: str) -> str:
        return "\n".join(lines)

    bot = await team(tools=[table])
    await bot.chat.ask(4, 'do table {"about": "walrus"}')
    shown = next(turn for turn in bot.model.requests[-1].turns if isinstance(turn, CallResult)).text
    assert len(shown) < 6_500 and "the walrus is 41" in shown and "otter" not in shown
    order = f'do read_result {{"handle": "{shown.split(chr(34))[1]}", "find": "otter"}}'
    assert "the otter is 7" in (await bot.chat.ask(4, order)).text
    assert "No stored result" in (await bot.chat.ask(5, order)).text


async def test_a_users_command_is_limited_and_an_owners_listing_stays_out_of_the_group(team):
    bot = await team()
    assert await bot.chat.command(4, "cost") == "Only owners can use cost."
    assert "no command called frob" in await bot.chat.command(4, "frob")
    assert "/cost" not in await bot.chat.command(4, "help") and "/cost" in await bot.chat.command(1, "HELP")
    await bot.chat.answer_to(1, "tasks", chat=7, discreet=False)
    await bot.chat.sees("There have been no tasks", bot.chat.dm(1))


async def test_a_message_does_not_join_a_task_that_will_never_read_it(team, shop):
    bot = await team(toml='[loop]\nstop_after = ["look"]')
    await bot.chat.say(4, 'do look {"wait": true}')
    await until(lambda: shop.ran)
    await bot.chat.say(4, "what time is it?")
    shop.release.set()
    await until(lambda: sum(len(post.answers) for post in bot.chat.endings()) == 2)
    assert "what time" in repr(bot.model.requests)


async def test_an_answer_that_a_stop_tool_ends_is_checked_whatever_its_neighbours_did(team):
    calls = (Call("look"), Call("broken"))
    bot = await team(
        lambda r: Reply("All shipped!", calls), toml='loop.stop_after = ["look"]\ncheck.called = "ship"'
    )
    assert "All shipped!" not in (await bot.chat.ask(4, "go")).text
