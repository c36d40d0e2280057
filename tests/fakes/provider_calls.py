"""Asks a model, through its real SDK, that is served by the fake provider."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from fakes.provider import FakeProvider, Raw
from sayso.runner.contracts.model import CallResult, ModelError, Request, Said, ToolSpec
from sayso.runner.models import open_model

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
    assert not provider.refusals  # a plainer form that was taken afterwards must not hide them


def ask(model, *turns, **changes):
    return model.ask(replace(HI, turns=turns or HI.turns, **changes), lambda _: None)


async def failure(model, *turns):
    with pytest.raises(ModelError) as caught:
        await ask(model, *turns)
    return caught.value


def deltas(*each, finish="stop"):
    """A stream of Chat Completions with exactly these deltas."""
    choices = [*({"delta": delta} for delta in each), {"delta": {}, "finish_reason": finish}]
    return Raw([{"id": "1", "created": 1, "model": "m", "choices": [{"index": 0, **c}]} for c in choices])


def in_turn(*answers):
    """A script that gives these, and then the last for ever."""
    left = list(answers)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def answered(reply):
    return [reply, *(CallResult(call, "kept") for call in reply.calls)]
