"""Asks a model, through its real SDK, that is served by the fake provider."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from fakes.provider import FakeProvider
from sayso.runner.model import CallResult, ModelError, Request, Said, ToolSpec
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


def ask(model, *turns, **changes):
    return model.ask(replace(HI, turns=turns or HI.turns, **changes), lambda _: None)


async def failure(model, *turns):
    with pytest.raises(ModelError) as caught:
        await ask(model, *turns)
    return caught.value


def answered(reply):
    return [reply, *(CallResult(call, "kept") for call in reply.calls)]
