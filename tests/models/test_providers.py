"""Each provider's real SDK, against the fake's version of its wire format."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from fakes.provider import KEY, SOURCE, Dropped, FakeProvider, Fault
from sayso.runner.model import Call, Image, ModelError, Outcome, Reply, Request, Said, ToolSpec, Usage
from sayso.runner.models import api, open_model

every_wire = pytest.mark.parametrize("wire", ["compatible", "anthropic", "openai", "google"])
NOTE = ToolSpec("note", "Keep a note.", {"type": "object", "properties": {"text": {"type": "string"}}})
HI = Request("Be brief.", [Said("hi")], [NOTE])


@asynccontextmanager
async def serving(answer, wire="compatible", tools=(), **options):
    script = answer if callable(answer) else lambda _: answer
    async with (
        FakeProvider(script, wire=wire, **options) as provider,
        open_model(provider.env["SAYSO_MODEL"], provider.env, provider_tools=tools) as model,
    ):
        yield provider, model


def ask(model, *turns, **changes):
    return model.ask(replace(HI, turns=turns or HI.turns, **changes), lambda _: None)


async def failure(model):
    with pytest.raises(ModelError) as caught:
        await ask(model)
    return caught.value


def answered(reply):
    return [reply, *(Outcome(call, "kept") for call in reply.calls)]


@pytest.mark.parametrize("wire", ["compatible", "anthropic", "openai", "google", "ollama"])
async def test_text_streams_and_usage_is_what_was_billed(wire):
    text, pieces = "Grüße, 世界! " * 20, []
    async with serving(text, wire) as (provider, model):
        reply = await model.ask(HI, pieces.append)
    assert reply == Reply(text, usage=provider.billed[0])
    assert len(pieces) > 1 and "".join(pieces) == text
    assert model.name == provider.env["SAYSO_MODEL"]
    [seen] = provider.requests
    assert (seen.instructions, seen.turns, seen.tools, seen.max_tokens) == (
        "Be brief.",
        HI.turns,
        ["note"],
        4096,
    )


@every_wire
async def test_calls_results_and_images_arrive_as_they_were(wire):
    calls = (Call("note", {"text": "é\n"}, "a"), Call("note", {}, "b"))
    async with serving(Reply("On it.", calls), wire) as (provider, model):
        reply = await ask(model)
        turns = [
            Said("Look", (Image("image/png", b"\x89PNG\xff\xfe"),)),
            Reply(reply.text, reply.calls),
            Outcome(calls[0], "kept"),
            Outcome(calls[1], "Denied.", error=True),
            Said("And then?"),
        ]
        await ask(model, *turns)
    assert reply.calls == calls
    assert provider.requests[1].turns == turns


@every_wire
async def test_an_untidy_history_still_makes_a_valid_request(wire):
    ids = ["", "", "same", "same", "functions.note:0", "x" * 90, "call00001"]
    turns = [Said(" "), Reply(""), Said("go")]
    for n, id in enumerate(ids):
        call = Call("note", {"n": n} if n else '{"text": "cut o', id)
        turns += [Reply("\n", (call,), native="not json"), Outcome(call, str(n) if n else "")]
    async with serving("ok", wire) as (provider, model):
        assert (await ask(model, *turns)).text == "ok"
    outcomes = [turn for turn in provider.requests[0].turns if isinstance(turn, Outcome)]
    assert [(each.call.args["n"], each.text) for each in outcomes[1:]] == [(n, str(n)) for n in range(1, 7)]


async def test_a_model_that_cannot_see_is_told_of_the_image_instead():
    def script(seen):
        return Fault(400, "This model does not support image input") if seen.turns[0].images else "ok"

    async with serving(script) as (provider, model):
        assert (await ask(model, Said("Look", (Image("image/png", b"png"),)))).text == "ok"
    assert provider.requests[1].turns[0].text.startswith("Look\n[An image is attached, which you cannot see")


@pytest.mark.parametrize("args", ['{"text": ', "[1]", '{"n": NaN}', "[" * 5000])
async def test_arguments_that_are_no_json_object_come_back_as_text(args):
    async with serving(Call("note", args)) as (_, model):
        assert (await ask(model)).calls[0].args == args


@every_wire
async def test_the_output_limit_marks_a_reply_cut_off(wire):
    async with serving(Reply("Sure.", (Call("note", {"text": "x" * 500}),)), wire) as (_, model):
        reply = await ask(model, max_tokens=20)
    assert reply.cut_off and reply.usage.output == 20


@every_wire
async def test_cached_tokens_are_reported(wire):
    usage = Usage(input=5000, output=7, cached=4000)
    async with serving(Reply("ok", usage=usage), wire) as (_, model):
        assert (await ask(model)).usage == usage


async def test_usage_is_estimated_when_none_is_reported():
    async with serving("y" * 400, reports_usage=False) as (_, model):
        usage = (await ask(model, Said("x" * 4000))).usage
    assert 1000 < usage.input < 1100 and usage.output == 100


@every_wire
@pytest.mark.parametrize(
    ("fault", "kind", "says"),
    [
        (Fault(429, "Slow down", 7), "busy", "rate limiting"),
        (Fault(503), "busy", "503"),
        (Fault(401, f"Wrong key {KEY}"), "refused", "_KEY"),
        (Fault(404), "refused", "SAYSO_MODEL"),
        (Fault(400, f"No images for {KEY}"), "refused", "No images"),
        (Fault(400, "prompt is too long: 300000 tokens > 200000 maximum"), "too_long", "new one"),
        (Fault(413), "too_long", "new one"),
        (Dropped(), "lost", "broke off"),
        (Dropped(tidily=True), "lost", "broke off"),
    ],
)
async def test_a_fault_is_one_attempt_with_a_kind_and_no_secret(wire, fault, kind, says):
    async with serving(fault, wire) as (provider, model):
        error = await failure(model)
    assert (error.kind, error.retry_after) == (kind, getattr(fault, "retry_after", None))
    assert says in str(error) and KEY not in str(error)
    assert len(provider.requests) == 1


@every_wire
async def test_no_connection_is_busy(wire):
    async with FakeProvider(str, wire=wire) as provider:
        env = provider.env
    with socket.socket() as held:  # bound, so nobody else listens there
        held.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{held.getsockname()[1]}"
        env = {name: value.replace(provider.origin, origin) for name, value in env.items()}
        async with open_model(env["SAYSO_MODEL"], env) as model:
            error = await failure(model)
    assert error.kind == "busy" and "_URL" in str(error)


async def halting(_):
    yield "Well"
    await asyncio.Event().wait()


async def test_a_silent_stream_is_given_up(monkeypatch):
    monkeypatch.setattr(api, "STALL_SECONDS", 0.2)
    async with serving(halting) as (_, model):
        error = await failure(model)
    assert error.kind == "lost" and "sent nothing" in str(error)


@every_wire
async def test_a_call_can_be_cancelled_mid_stream(wire):
    started = asyncio.Event()
    async with serving(halting, wire) as (provider, model):
        asking = asyncio.create_task(model.ask(HI, lambda _: started.set()))
        await started.wait()
        asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking
        provider.script = lambda _: "next"
        assert (await ask(model)).text == "next"
    assert len(provider.billed) == 2


@every_wire
async def test_thinking_goes_back_to_its_provider_alone(wire):
    async with serving(Reply(calls=(Call("note", id="a"),), native="signed"), wire) as (provider, model):
        reply = await ask(model)
        renamed = replace(reply, calls=(Call("note", id="ours"),))
        await ask(model, Said("hi"), *answered(renamed), *answered(renamed))
        await ask(model, Said("hi"), replace(reply, text="Stopped.", calls=()), Said("again"))
    assert [turn.native for turn in provider.requests[1].turns[1::2]] == ["signed", "signed"]
    assert provider.requests[2].turns[1] == Reply("Stopped.")

    async with serving("ok", "ollama") as (other, model):
        await ask(model, Said("hi"), *answered(reply))
    assert other.requests[0].turns[1] == Reply(calls=reply.calls)


async def test_each_step_reads_the_one_before_from_anthropics_cache():
    turns, usages = [Said("go")], []
    async with serving(Call("note", id="same"), "anthropic") as (provider, model):
        for _ in range(4):
            reply = await ask(model, *turns, instructions="Be brief. " * 500)
            turns += [reply, Outcome(reply.calls[0], "x" * 8000)]
            usages.append(reply.usage)
        elsewhere = await ask(model, Said("Another chat"), instructions="Be brief. " * 500)
        provider.cache.clock = lambda: float("inf")
        expired = await ask(model, *turns, instructions="Be brief. " * 500)
    assert usages == provider.billed[:4]
    assert [usage.cached for usage in usages] == [0, *(usage.input for usage in usages[:-1])]
    assert all(usage.cached + usage.cache_write == usage.input for usage in usages)
    assert elsewhere.usage.cached > 1250 and expired.usage.cached == 0


async def test_a_provider_search_pauses_resumes_and_is_cited():
    def script(seen):
        searched = Reply(outside=("web_search",), usage=Usage(searches=1))
        return replace(searched, paused=True) if len(seen.turns) == 1 else replace(searched, text="The moon.")

    pieces = []
    async with serving(script, "anthropic", ["web_search"]) as (provider, model):
        paused = await ask(model)
        reply = await model.ask(replace(HI, turns=[Said("hi"), paused]), pieces.append)
        await ask(model, Said("hi"), paused, reply, Said("thanks"))
    assert (paused.paused, paused.outside, paused.usage.searches) == (True, ("web_search",), 1)
    assert provider.requests[1].turns[-1].outside == ("web_search",)
    assert "sealed" in json.dumps(provider.requests[2].body)
    assert not reply.paused and reply.text == "".join(pieces) and reply.text.startswith("The moon.")
    link = f'<a href="https://example.com/tides_%28sea%29">{SOURCE["title"]}</a>'
    assert link in MarkdownIt().render(reply.text)


@pytest.mark.parametrize(
    ("wire", "tool", "on_the_wire"),
    [
        ("anthropic", "web_search", '"type": "web_search_2'),
        ("anthropic", "web_fetch", '"type": "web_fetch_2'),
        ("anthropic", "code_execution", '"type": "code_execution_2'),
        ("anthropic", "tool_search", '"defer_loading": true'),
        ("openai", "web_search", '"type": "web_search"'),
        ("openai", "code_execution", '"type": "code_interpreter"'),
        ("openai", "tool_search", '"defer_loading": true'),
        ("google", "web_search", '"googleSearch"'),
        ("google", "web_fetch", '"urlContext"'),
        ("google", "code_execution", '"codeExecution"'),
    ],
)
async def test_provider_tools_are_offered_beside_ours(wire, tool, on_the_wire):
    async with serving("ok", wire, [tool]) as (provider, model):
        await ask(model, tools=[NOTE, replace(NOTE, name="web_fetch")])
        await ask(model, tools=[])
    offered, bare = provider.requests
    assert on_the_wire in json.dumps(offered.body["tools"]) and "note" in offered.tools
    assert not bare.body.get("tools")
