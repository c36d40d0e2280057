import subprocess
import sys

import pytest

from fakes.provider import FakeProvider
from sayso import Agent
from sayso.bot.settings import Toml
from sayso.runner.contracts.errors import SetupError
from sayso.runner.contracts.model import ModelError, Request, Said
from sayso.runner.models import open_model
from sayso.runner.models.endpoint import resolve

URL = {"SAYSO_MODEL_URL": "http://127.0.0.1:9/v1"}


@pytest.mark.parametrize(
    ("name", "env", "provider"),
    [
        (None, {}, "local"),
        ("", {"OPENAI_API_KEY": " "}, "local"),
        (None, {"OPENAI_API_KEY": "k"}, "openai"),
        (None, {"GEMINI_API_KEY": "k"}, "google"),
        (None, {"OPENAI_API_KEY": "k", "ANTHROPIC_API_KEY": "k"}, "anthropic"),
        ("local:C:/models/a.gguf", {"ANTHROPIC_API_KEY": "k"}, "local"),
        ("ollama:qwen3:8b", URL, "ollama"),
        ("qwen3:8b", URL, "compatible"),
        ("openai/gpt-oss-20b:free", URL, "compatible"),
    ],
)
def test_the_name_and_the_keys_choose_the_provider(name, env, provider):
    endpoint = resolve(name, env)
    assert endpoint.provider == provider
    assert endpoint.name == name if name else endpoint.name.startswith(provider)


@pytest.mark.parametrize(
    ("name", "env", "tools", "says"),
    [
        ("anthropic:claude-sonnet-4-6", {"OPENAI_API_KEY": "k"}, [], "Set ANTHROPIC_API_KEY"),
        ("claude", {}, [], "not a form"),
        ("openai:", {"OPENAI_API_KEY": "k"}, [], "not a form"),
        (None, URL, [], "set SAYSO_MODEL"),
        ("m", {"SAYSO_MODEL_URL": "localhost:8080"}, [], "SAYSO_MODEL_URL must be"),
        ("m", {"SAYSO_MODEL_URL": "http://localhost:port"}, [], "SAYSO_MODEL_URL must be"),
        ("m", {**URL, "SAYSO_MODEL_KEY": "“secret”"}, [], "SAYSO_MODEL_KEY holds"),
        ("m", URL, ["web_search"], "does not run 'web_search'"),
        ("local", {"SAYSO_LOCAL_THREADS": "many"}, [], "SAYSO_LOCAL_THREADS must be"),
    ],
)
async def test_a_bad_setting_is_named(name, env, tools, says):
    with pytest.raises(SetupError, match=says):
        async with open_model(name, env, provider_tools=tools):
            pass


@pytest.mark.parametrize(
    ("name", "says"),
    [
        *((name, "'fallback'") for name in ("fallbak", "fall_back", "Fallback")),
        ("sumary", "'summary'"),
        ("jugde", "'judge'"),
        ("workers", "'worker'"),
        ("", "cannot be typed"),
        ("FAST", "one name"),
    ],
)
async def test_a_misspelt_role_is_refused(bot, name, says):
    with pytest.raises(SetupError, match=says):
        await bot(toml=f'[models]\nfast = "ollama:a"\n"{name}" = "ollama:b"')
    with pytest.raises(SetupError, match=says):
        Agent("ollama:a", models={"fast": "ollama:a", name: "ollama:b"})


def test_an_owners_own_names_for_models_are_taken():
    names = [
        "fast",
        "mini",
        "cheap",
        "long",
        "work",
        "stronger",
        "plain",
        "Opus",
        "judge",
        "judge2",
        "big one",
    ]
    assert list(Toml(models=dict.fromkeys(names, "ollama:a")).models) == names


async def test_openais_key_is_not_sent_to_another_server(monkeypatch):
    async with FakeProvider(lambda _: "ok") as provider:
        monkeypatch.setenv("OPENAI_API_KEY", provider.env["SAYSO_MODEL_KEY"])
        async with open_model("m", {"SAYSO_MODEL_URL": provider.url}) as model:
            with pytest.raises(ModelError, match="SAYSO_MODEL_KEY"):
                await model.ask(Request("", [Said("hi")]), print)


@pytest.mark.slow
def test_only_the_provider_in_use_is_imported():
    program = f"""
import asyncio, sys
from sayso.runner.models import open_model

async def main():
    print("pydantic_ai" in sys.modules)
    async with open_model("m", {URL}):
        print(*(name for name in ("openai", "anthropic", "google.genai", "xllamacpp") if name in sys.modules))

asyncio.run(main())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["False", "openai"]
