"""The real small model. Beforehand: pip install ".[local]" && python -m sayso.runner.models.weights"""

import asyncio
import os
import signal
import sys
from pathlib import Path

import pytest

from sayso.runner.contracts.errors import SetupError
from sayso.runner.contracts.model import Call, CallResult, Image, ModelError, Request, Said
from sayso.runner.core.prompt import INSTRUCTIONS
from sayso.runner.models import open_model
from sayso.tools.files.tools import file_tools

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")

SMALL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"
ENV = {"SAYSO_LOCAL_THREADS": "1"}
TOOLS = [tool.spec for tool in file_tools() if not tool.deferred]


def said(text):
    return Said(f"{text}\n[Fri 2026-12-25 13:05 UTC]")


def ask(model, *turns, tools=TOOLS, max_tokens=100):
    return model.ask(Request(INSTRUCTIONS, turns, tools, max_tokens), lambda _: None)


def command_of(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_text()  # empty once it has ended
    except (FileNotFoundError, ProcessLookupError):
        return ""


def server_of(parent):
    lists = Path(f"/proc/{parent}/task").glob("*/children")
    [pid] = [pid for each in lists for pid in each.read_text().split() if "local_server" in command_of(pid)]
    return int(pid)


async def ended(pid):
    while command_of(pid):
        await asyncio.sleep(0.02)


@pytest.fixture
def empty_hub(tmp_path):
    """The converted small model is cached, and nothing else."""
    return {**ENV, "HF_HUB_CACHE": str(tmp_path / "hub")}


async def test_the_fallback_is_announced_and_makes_one_call(empty_hub, capfd):
    async with open_model(None, empty_hub) as model:
        assert "SmolLM2-360M-Instruct instead" in capfd.readouterr().err
        assert model.name == "local"
        asked = said("create hello.txt containing hi")
        reply = await ask(model, asked)
        assert reply.calls == (Call("write_file", {"path": "hello.txt", "text": "hi"}),)

        done = await ask(model, asked, reply, CallResult(reply.calls[0], "Wrote 2 bytes to hello.txt."))
        assert not done.calls and "hello.txt" in done.text and len(done.text) < 200
        denied = await ask(model, asked, reply, CallResult(reply.calls[0], "Denied by an owner.", error=True))
        assert not denied.calls and "denied" in denied.text.lower()

        greeting = await ask(model, said("hi"))
        assert greeting.text and not greeting.calls
        assert (await ask(model, Said("What is this?", (Image("image/png", b"png"),)), max_tokens=5)).text
        with pytest.raises(ModelError) as caught:
            await ask(model, said("seven eight nine " * 5000))
        assert caught.value.kind == "too_long"


@on_linux
async def test_a_model_in_the_hubs_cache_runs_offline_and_is_restarted_if_it_dies(empty_hub):
    from sayso.runner.models.weights import find_weights

    repo, commit = Path(empty_hub["HF_HUB_CACHE"], "models--acme--tiny-GGUF"), "0" * 40
    (repo / "snapshots" / commit).mkdir(parents=True)
    (repo / "snapshots" / commit / "tiny-Q4_K_M.gguf").symlink_to(find_weights(SMALL[6:], 0).path)
    (repo / "refs").mkdir()
    (repo / "refs/main").write_text(commit)
    async with open_model("local:acme/tiny-GGUF", empty_hub) as model:
        first = server_of(os.getpid())
        os.kill(first, signal.SIGKILL)
        while Path(f"/proc/{first}").exists():
            await asyncio.sleep(0.02)
        try:
            reply = await ask(model, Said("What is the capital of France?"), tools=())
        except ModelError as error:  # asked before its death was noticed
            assert error.kind == "busy"
            reply = await ask(model, Said("What is the capital of France?"), tools=())
        assert reply.text and reply.usage.output  # it samples, so the words differ from run to run
        second = server_of(os.getpid())
    assert not command_of(second)


@on_linux
async def test_the_server_ends_when_its_parent_is_killed():
    program = f"""
import asyncio
from sayso.runner.models import open_model

async def main():
    async with open_model({SMALL!r}, {ENV}):
        print("up", flush=True)
        await asyncio.Event().wait()

asyncio.run(main())
"""
    parent = await asyncio.create_subprocess_exec(
        sys.executable, "-c", program, stdout=asyncio.subprocess.PIPE
    )
    try:
        assert await parent.stdout.readline() == b"up\n"
        server = server_of(parent.pid)
    finally:
        parent.kill()
        await parent.communicate()
    await ended(server)


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("{folder}/missing.gguf", "There is no file"),
        ("{folder}/broken.gguf", "could not load"),
        ("acme/absent", "could not be downloaded"),
    ],
)
async def test_a_model_that_was_named_is_never_swapped_for_another(source, says, tmp_path, empty_hub):
    (tmp_path / "broken.gguf").write_text("not a model")
    with pytest.raises(SetupError, match=says):
        async with open_model(f"local:{source.format(folder=tmp_path)}", empty_hub):
            pass


async def test_no_download_is_announced_offline(empty_hub, capfd):
    async with open_model("local", {**empty_hub, "HF_HUB_OFFLINE": "1"}):
        said = capfd.readouterr().err
    assert "SmolLM2-360M-Instruct instead" in said
    assert "Downloading" not in said and "could not" not in said
