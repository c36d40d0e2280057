"""What the coach makes of a small model's answers. The real model is in test_local_model.py."""

from fakes.provider import FakeProvider
from sayso.runner.contracts.model import Call, CallResult, Reply, Request, Said, ToolSpec
from sayso.runner.models import open_model
from sayso.runner.models.coach import Coached

SCHEMA = {"type": "object", "properties": {name: {"type": "string"} for name in ("path", "text", "mode")}}
TOOLS = [ToolSpec(name, "Does it.", SCHEMA) for name in ("write_file", "refund", "find_tools")]
ASKED = Said("put {hi} in a.txt\n[Fri 2026-12-25 13:05 UTC]")


async def coached(turns, *answers, tools=TOOLS, max_tokens=4096):
    script, shown = iter(answers), []
    async with (
        FakeProvider(lambda _: next(script)) as provider,
        open_model(provider.env["SAYSO_MODEL"], provider.env) as model,
    ):
        reply = await Coached(model).ask(Request("Be brief.", turns, tools, max_tokens), shown.append)
    assert "".join(shown) == reply.text
    assert reply.usage.output == sum(usage.output for usage in provider.billed) <= max_tokens
    return reply, provider.requests


async def test_a_call_is_chosen_from_the_tools_within_reach_then_filled_in():
    reply, (choice, filling) = await coached(
        [ASKED], "Action: write_file", '{"path": "a.txt", "text": "{hi}"}'
    )
    assert reply.calls == (Call("write_file", {"path": "a.txt", "text": "{hi}"}),)
    assert choice.body["grammar"] == 'root ::= "Action: chat" | "Action: write_file" | "Action: refund"'
    assert list(filling.body["json_schema"]["properties"]) == ["path", "text"]
    assert "put {hi} in a.txt" in filling.turns[-1].text and "UTC" not in filling.turns[-1].text


async def test_a_path_that_nobody_mentioned_makes_no_call():
    reply, _ = await coached([ASKED], "Action: write_file", '{"path": "b.txt", "text": ""}', "Which file?")
    assert (reply.text, reply.calls) == ("Which file?", ())


async def test_a_result_or_the_runners_news_leads_to_no_further_call():
    call = Call("write_file", {"path": "a.txt"})
    for ending in ([], [Said("[The waiting call is now done]\nWrote a.txt")]):
        turns = [ASKED, Reply(calls=(call,)), CallResult(call, "Waiting"), *ending]
        reply, [seen] = await coached(turns, "Saved.")
        assert (reply.text, reply.calls, seen.tools) == ("Saved.", (), [])


async def test_the_steps_share_one_output_limit():
    reply, _ = await coached([ASKED], "Action: write_file", '{"path": "a.txt", "text": "{hi}"}', max_tokens=8)
    assert reply.cut_off and not reply.calls


async def test_a_fact_is_saved_only_when_the_message_asks_for_that():
    tools = [ToolSpec("remember", "Saves it.", {"type": "object"})]
    reply, _ = await coached([Said("see you soon")], "Action: remember", "Bye!", tools=tools)
    assert (reply.text, reply.calls) == ("Bye!", ())
    asked = Said("Remember that I row")
    reply, _ = await coached([asked], "Action: remember", '{"fact": "I row"}', tools=tools)
    assert reply.calls == (Call("remember", {"fact": "I row"}),)
