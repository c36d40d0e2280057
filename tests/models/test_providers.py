"""Each provider's real SDK, against the fake's version of its wire format."""

import json
from dataclasses import replace

import pytest

from fakes.provider import KEY, FakeProvider, Fault, Raw
from fakes.provider_calls import HI, answered, ask, every_wire, failure, serving
from sayso.runner.contracts.model import Call, CallResult, Image, Reply, Said, Usage
from sayso.runner.models import open_model


@pytest.mark.parametrize("wire", ["compatible", "anthropic", "openai", "google", "ollama"])
async def test_text_streams_and_usage_is_what_was_billed(wire):
    text, pieces = "Grüße, 世界! " * 20, []
    async with serving(text, wire) as (provider, model):
        await ask(model)  # a server's first reply is held back, as it may open in a thought
        reply = await model.ask(HI, pieces.append)
    assert reply == Reply(text, usage=provider.billed[1])
    assert len(pieces) > 1 and "".join(pieces) == text
    assert model.name == provider.env["SAYSO_MODEL"]
    seen = provider.requests[1]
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
            CallResult(calls[0], "kept"),
            CallResult(calls[1], "Denied.", error=True),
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
        turns += [Reply("\n", (call,), native="not json"), CallResult(call, str(n) if n else "")]
    async with serving("ok", wire) as (provider, model):
        assert (await ask(model, *turns)).text == "ok"
    outcomes = [turn for turn in provider.requests[0].turns if isinstance(turn, CallResult)]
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
            turns += [reply, CallResult(reply.calls[0], "x" * 8000)]
            usages.append(reply.usage)
        elsewhere = await ask(model, Said("Another chat"), instructions="Be brief. " * 500)
        provider.cache.clock = lambda: float("inf")
        expired = await ask(model, *turns, instructions="Be brief. " * 500)
    assert usages == provider.billed[:4]
    assert [usage.cached for usage in usages] == [0, *(usage.input for usage in usages[:-1])]
    assert all(usage.cached + usage.cache_write == usage.input for usage in usages)
    assert elsewhere.usage.cached > 1250 and expired.usage.cached == 0


def chunk(text, finish=None, **usage):
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish}
    return {
        "id": "1",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


async def test_running_totals_are_not_added_up_and_hidden_reasoning_is_counted():
    chunks = [
        chunk("One", prompt_tokens=100, completion_tokens=1, total_tokens=151),
        chunk(" two", "stop", prompt_tokens=100, completion_tokens=2, total_tokens=152),
    ]
    async with serving(Raw(chunks)) as (_, model):
        assert (await ask(model)).usage == Usage(input=100, output=52)


@pytest.mark.parametrize(
    ("wire", "name", "sent"),
    [
        ("anthropic", "claude-sonnet-4-6", False),
        ("compatible", "qwen3:8b", True),
        ("openai", "gpt-4.1", True),
        ("openai", "gpt-5.6-terra", False),
    ],
)
@pytest.mark.filterwarnings("ignore:Sampling parameters")
async def test_temperature_is_kept_from_a_model_that_rejects_it(wire, name, sent):
    async with serving("ok", wire, model=name) as (provider, model):
        await ask(model, temperature=0.2)
    assert ('"temperature": 0.2' in json.dumps(provider.requests[0].body)) == sent


@pytest.mark.parametrize("name", ["qwen3:8b", "qwen3"])
async def test_a_prompt_that_ollama_would_silently_cut_is_too_long(name):
    async with serving("ok", "ollama", model=name) as (provider, model):
        error = await failure(model, Said("word " * 4000))
        provider.context_length = 32_768
        assert (await ask(model, Said("word " * 4000))).text == "ok"
    assert (error.kind, error.usage) == ("too_long", provider.billed[0])
    assert "4,096 tokens" in str(error) and "OLLAMA_CONTEXT_LENGTH" in str(error)


@pytest.mark.parametrize("text", ["word " * 4000, "1 2 3 " * 1500])
async def test_ollama_behind_a_plain_address_does_not_cut_silently_either(text):
    full = Reply(
        "ok", usage=Usage(input=4090, output=1)
    )  # digits take far more tokens than their bytes suggest
    async with FakeProvider(lambda _: full, wire="ollama") as provider:
        env = {"SAYSO_MODEL_URL": f"{provider.url}/", "SAYSO_MODEL_KEY": KEY}
        async with open_model("qwen3:8b", env) as model:
            error = await failure(model, Said(text))
    assert error.kind == "too_long" and "OLLAMA_CONTEXT_LENGTH" in str(error)


@pytest.mark.parametrize("path", ["", "/", "/v1/"])
async def test_ollamas_address_needs_no_v1(path):
    async with (
        FakeProvider(lambda _: "ok", wire="ollama") as provider,
        open_model("ollama:m", {**provider.env, "OLLAMA_BASE_URL": provider.origin + path}) as model,
    ):
        assert (await ask(model)).text == "ok"


async def test_an_answer_that_its_server_gave_up_on_is_not_taken_for_whole():
    chunks = [chunk("Half", "error", prompt_tokens=100, completion_tokens=1, total_tokens=101)]
    async with serving(Raw(chunks)) as (_, model):
        error = await failure(model)
    assert (error.kind, error.usage) == ("lost", Usage(100, 1))
