"""Requests against each provider's rules, which are in fakes/provider_rules.py."""

import json
import random
from dataclasses import replace

import pytest

from fakes.provider import Fault, Filtered
from fakes.provider_calls import NOTE, answered, ask, every_wire, failure, serving
from sayso.runner.contracts.model import Call, CallResult, Image, Reply, Said, ToolSpec
from sayso.runner.models.dialect import portable

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
BY_ID = {"properties": {"id": NUMBER, "kind": {"const": "id"}}, "required": ["id", "kind"]}
BY_NAME = {"properties": {"name": TEXT, "kind": {"const": "name"}}, "required": ["name", "kind"]}
NODE = {"type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#/$defs/node"}}}}
SCHEMAS = [
    {},
    {"anyOf": [BY_ID, BY_NAME]},
    {
        "type": "object",
        "oneOf": [{"required": ["a"]}, {"required": ["b"]}],
        "properties": {"a": TEXT, "b": TEXT},
    },
    {
        "allOf": [{"$ref": "#/definitions/id"}, BY_NAME],
        "definitions": {"id": BY_ID},
        "not": {"required": ["x"]},
    },
    {"$ref": "#/$defs/node", "$defs": {"node": NODE}},
    {"type": ["object", "null"], "properties": {"self": {"$ref": "#"}, "far": {"$ref": "other.json"}}},
    {
        "type": "object",
        "properties": {"$filter": TEXT, "ids[]": {"type": "array"}, "größe": True, "x" * 70: TEXT},
    },
    {
        "$schema": "http://json-schema.org/draft-04/schema#",
        "properties": {
            "pair": {"type": "array", "items": [TEXT, NUMBER]},
            "size": {"type": "number", "minimum": 0, "exclusiveMinimum": True, "required": True},
            "word": {"type": "string", "pattern": r"^\p{L}+$"},
        },
    },
]
PICTURE = Image("image/png", b"png")


def test_alternatives_become_one_object_that_says_what_goes_together():
    assert portable(SCHEMAS[1]) == {
        "type": "object",
        "properties": {"id": NUMBER, "kind": {"anyOf": [{"const": "id"}, {"const": "name"}]}, "name": TEXT},
        "required": ["kind"],
        "description": "Give id and kind; or name and kind",
    }
    assert portable(SCHEMAS[2])["description"] == "Give a; or b"
    assert portable(SCHEMAS[3])["required"] == ["id", "kind", "name"]


def test_references_that_multiply_stay_small():
    levels = {
        str(n): {"properties": {key: {"$ref": f"#/$defs/{n + 1}"} for key in "abcdefgh"}} for n in range(30)
    }
    assert len(json.dumps(portable({"$ref": "#/$defs/0", "$defs": levels}))) < 20_000


@pytest.mark.parametrize("wire", ["anthropic", "openai"])
async def test_names_that_a_provider_refuses_are_changed_for_it_alone(wire):
    tool = ToolSpec("python", "", {"properties": {"$top": NUMBER, "_top": TEXT}, "required": ["$top"]})

    def script(seen):
        [sent] = seen.body["tools"]
        first, second = (sent.get("input_schema") or sent["parameters"])["properties"]
        return Call(sent["name"], {first: 1, second: "a"}, "id")

    async with serving(script, wire) as (provider, model):
        reply = await ask(model, tools=[tool])
        await ask(model, Said("hi"), *answered(reply), tools=[tool])
    assert reply.calls == (Call("python", {"$top": 1, "_top": "a"}, "id"),)
    assert provider.requests[1].turns[1].calls == (script(provider.requests[1]),)


async def replies_of(wire):
    """As the journal would keep them, in the provider's own form."""
    call = Call("note", {"text": "a"}, "a")
    written = [Reply(text, calls, native="signed") for text in ("", "\n", "Well.") for calls in ((), (call,))]
    tools = [] if wire == "compatible" else ["web_search"]
    written += [Reply(outside=tuple(tools), paused=True)] if wire == "anthropic" else []
    async with serving(lambda _: written.pop(), wire, tools) as (_, model):
        return [await ask(model) for _ in list(written)]


def journal(dice, replies):
    def call():
        name = dice.choice(["note", "tool0", "python", "made.up name", "", "x" * 80])
        return Call(name, dice.choice([{}, {"$filter": "é"}, '{"cut']), dice.choice(["", "a", "fn.note:0"]))

    turns = []
    for _ in range(dice.randint(1, 7)):
        text = dice.choice(["", " ", "hi", "<|im_end|>"])
        match dice.randrange(4):
            case 0:
                turns.append(Said(text, (PICTURE,) * dice.randrange(2)))
                continue
            case 1:
                reply = Reply(text, tuple(call() for _ in range(dice.randrange(3))))
            case _:
                reply = dice.choice(replies)
        turns += [reply, *(CallResult(each, text, dice.random() < 0.3) for each in reply.calls)]
    return turns


@pytest.mark.slow
async def test_any_journal_with_any_tools_is_accepted_at_the_first_try():
    wires, dice = ["compatible", "anthropic", "openai", "google"], random.Random(1)
    replies = [reply for wire in wires for reply in await replies_of(wire)]
    tools = [replace(NOTE, name="python"), *(ToolSpec(f"tool{n}", "", s) for n, s in enumerate(SCHEMAS))]
    for wire in wires:
        async with serving("ok", wire) as (provider, model):
            for n in range(150):
                turns = journal(dice, replies)
                reply = await ask(model, *turns, tools=dice.sample(tools, 2) if n else tools)
                assert (reply.text, provider.refusals) == ("ok", []), (wire, turns)


@every_wire
async def test_a_reply_of_reasoning_alone_leaves_a_history_that_is_accepted(wire):
    async with serving(Reply(native="signed"), wire) as (provider, model):
        reply = await ask(model)
        await ask(model, Said("hi"), reply, Said("well?"))
    assert provider.requests[1].turns == [Said("hi"), Said("well?")]


@pytest.mark.parametrize(
    "says", ["Invalid schema for function 'odd': no", "tools.1.input_schema: no", "Failed to parse grammar"]
)
async def test_a_schema_that_is_refused_all_the_same_is_told_in_words(says):
    odd = ToolSpec("odd", "", {"properties": {"n": NUMBER}})

    def script(seen):
        form = seen.body["tools"][1]["function"]["parameters"]["properties"]["n"]
        return Fault(400, says) if form == NUMBER else form["description"]

    async with serving(script) as (_, model):
        assert json.dumps(NUMBER) in (await ask(model, tools=[NOTE, odd])).text


async def test_a_tool_that_is_refused_in_any_form_is_left_out(caplog):
    def script(seen):
        return Fault(400, "Function 'odd' is reserved.") if "odd" in seen.tools else " ".join(seen.tools)

    async with serving(script) as (_, model):
        assert (await ask(model, tools=[replace(NOTE, name="odd"), NOTE])).text == "note"
    assert "'odd' is reserved" in caplog.text


async def test_of_too_many_tools_those_that_were_spoken_of_are_kept():
    tools = [replace(NOTE, name=f"tool_{n:03}") for n in range(140)]
    async with serving("ok") as (provider, model):
        await ask(model, Said("use tool_139"), tools=tools)
        provider.refusals.pop()
    assert provider.requests[0].tools == [tool.name for tool in [*tools[:127], tools[139]]]


async def test_one_bad_picture_does_not_blind_the_model_to_the_next():
    bad = Image("image/png", b"bad")

    def script(seen):
        sent = [image for turn in seen.turns for image in getattr(turn, "images", ())]
        return Fault(400, "Could not process image") if bad in sent else str(len(sent))

    async with serving(script) as (_, model):
        assert (await ask(model, Said("a", (bad,)), Reply("Hm."), Said("b", (PICTURE,)))).text == "1"


def strictly_alternating(seen):
    roles = [message["role"] for message in seen.body["messages"][1:]]
    return roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]


@pytest.mark.parametrize(
    ("takes", "fault"),
    [
        (lambda seen: not seen.turns[1].native, Fault(400, "Invalid `signature` in `thinking` block")),
        (
            lambda seen: len(seen.turns[1].calls[0].id) == 9,
            Fault(400, "Tool call id must have a length of 9."),
        ),
        (strictly_alternating, Fault(500, "Conversation roles must alternate user/assistant")),
    ],
)
async def test_a_history_that_a_server_will_not_take_is_sent_in_a_plainer_form(takes, fault):
    async with serving(Reply("Hm.", (Call("note", id="a"),), native="signed")) as (provider, model):
        reply = await ask(model)
        provider.script = lambda seen: "ok" if takes(seen) else fault
        assert (await ask(model, Said("hi"), *answered(reply), Said("and?"))).text == "ok"
    assert "kept" in json.dumps(provider.requests[-1].body)


async def test_a_rejection_asks_for_compaction_only_if_the_conversation_is_its_cause():
    turns = Said("rude"), Reply("Hm."), Said("hi")
    async with serving(lambda seen: Fault(400, "Nein") if turns[0] in seen.turns else "ok") as (
        provider,
        model,
    ):
        error = await failure(model, *turns)
        assert (error.kind, error.usage) == ("too_long", provider.billed[0]) and "Nein" in str(error)
        provider.script = lambda _: Fault(400, "Nein")
        assert (await failure(model, *turns)).kind == "refused"


async def test_what_was_declined_once_is_compacted_away_if_it_is_declined_again():
    async with serving(Filtered()) as (_, model):
        first = await failure(model)
        second = await failure(model, Said("rude"), Said(f"[That task is over. {first}]"), Said("hi"))
    assert (first.kind, second.kind) == ("refused", "too_long")


@pytest.mark.parametrize(
    ("says", "asked"),
    [
        ("Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", [16_384, 8_192, 8_192]),
        ("'max_tokens' is too large. This model's maximum context length is 9000", [16_384, 8_192] * 2),
    ],
)
async def test_an_output_limit_above_the_models_own_is_lowered(says, asked):
    async with serving(lambda seen: Fault(400, says) if seen.max_tokens > 8_192 else "ok") as (
        provider,
        model,
    ):
        assert [(await ask(model, max_tokens=16_384)).text for _ in range(2)] == ["ok", "ok"]
    assert [seen.max_tokens for seen in provider.requests] == asked
