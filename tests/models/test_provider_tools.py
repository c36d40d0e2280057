"""Tools that a provider runs itself."""

import json
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from fakes.provider import PREAMBLE
from fakes.provider_calls import HI, NOTE, answered, ask, serving
from fakes.provider_tools import FOUND, SOURCE
from sayso.runner.contracts.model import Call, Reply, Said, Usage
from sayso.runner.models.endpoint import PROVIDERS

OFFERED = [(wire, tool) for wire, provider in PROVIDERS.items() for tool in provider.tools]


@pytest.mark.parametrize(("wire", "tool"), OFFERED)
async def test_what_a_provider_ran_is_marked_and_goes_back_to_it_alone(wire, tool):
    answer = Reply("Noting it.", (Call("note", {"text": "tides"}, "a"),), outside=(tool,))
    async with serving(answer, wire, [tool]) as (provider, model):
        reply = await ask(model)
        await ask(model, Said("hi"), *answered(reply))
    assert reply.calls == answer.calls and reply.text.startswith(f"{PREAMBLE}\n\nNoting it.")
    assert reply.outside == (() if tool == "tool_search" else (tool,))
    assert reply.usage.containers == (tool == "code_execution" and wire != "google")
    # OpenAI takes a run of code back only by a stored id, and is asked to store nothing.
    assert (FOUND in json.dumps(provider.requests[1].body)) == ((wire, tool) != ("openai", "code_execution"))

    async with serving("ok") as (other, model):
        await ask(model, Said("hi"), *answered(reply))
    assert other.requests[0].turns[1] == Reply(reply.text, reply.calls)


@pytest.mark.parametrize("wire", ["anthropic", "openai", "google"])
async def test_a_search_is_counted_and_cited(wire):
    answer, pieces = Reply("The moon.", outside=("web_search",), usage=Usage(searches=1)), []
    async with serving(answer, wire, ["web_search"]) as (_, model):
        reply = await model.ask(HI, pieces.append)
    assert reply.usage.searches == 1 and reply.text == "".join(pieces)
    link = f'<a href="https://example.com/tides_%28sea%29">{SOURCE["title"]}</a>'
    assert link in MarkdownIt().render(reply.text)


async def test_a_paused_turn_is_sent_back_to_be_finished():
    def script(seen):
        return Reply(outside=("web_search",), paused=True) if len(seen.turns) == 1 else "The moon."

    async with serving(script, "anthropic", ["web_search"]) as (provider, model):
        paused = await ask(model)
        reply = await ask(model, Said("hi"), paused)
        await ask(model, Said("hi"), paused, reply, Said("thanks"))
    assert paused.paused and (reply.paused, reply.text) == (False, "The moon.")
    assert provider.requests[1].turns[-1].outside == ("web_search",)
    assert FOUND in json.dumps(provider.requests[2].body)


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
