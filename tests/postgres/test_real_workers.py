"""Real processes, with the real lease."""

import asyncio
import os
import re
import signal
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from fakes.chat import obey
from fakes.platform import until
from fakes.provider import FakeProvider
from fakes.telegram import FakeTelegram
from harness import Process

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

PLUGIN = '''
import asyncio, os
from sayso import tool

@tool(risk="critical")
async def pay() -> str:
    """Pay, once the test lets it."""
    open("began", "w").close()
    while not os.path.exists("go"):
        await asyncio.sleep(0.5)
    await asyncio.sleep(0.5)
    with open("paid.txt", "a") as ledger:
        print(os.getpid(), file=ledger)
    return "paid"
'''


@asynccontextmanager
async def started(sayso, *words):
    """Yields the process, and a count of the times that it has come up."""
    with tempfile.NamedTemporaryFile("a") as log:
        process = await asyncio.create_subprocess_exec(
            *sayso.program, *words, cwd=sayso.folder, env=os.environ | sayso.env, stderr=log
        )

        def starts():
            return len(re.findall("sayso is (working|running)", Path(log.name).read_text()))

        try:
            await until(starts, 90)
            yield process, starts
        finally:
            process.kill()
            await process.wait()
            print(Path(log.name).read_text())


async def test_a_frozen_worker_is_taken_over_and_starts_afresh_without_finishing_its_call(tmp_path, url):
    (tmp_path / "shop.py").write_text(PLUGIN)
    (tmp_path / "sayso.toml").write_text('plugins = ["shop.py"]\nconsole.enabled = false')
    async with FakeTelegram() as telegram, FakeProvider(obey) as provider:
        sayso = Process(tmp_path, [telegram], provider, env={"SAYSO_DATABASE_URL": url})
        async with started(sayso, "run", "--concurrency=0"), started(sayso, "worker") as (frozen, starts):
            await until(lambda: telegram.online)
            await telegram.say(1, "do pay")
            await telegram.press(1, await telegram.card(), "Approve")
            await until((tmp_path / "began").exists)
            frozen.send_signal(signal.SIGSTOP)
            (tmp_path / "go").touch()
            async with started(sayso, "worker"):
                card = await telegram.card("Run again")
            frozen.send_signal(signal.SIGCONT)
            await until(lambda: starts() == 2, 90)
            assert not (tmp_path / "paid.txt").exists()
            await telegram.press(1, card, "Run again")
            await telegram.sees("✓ pay")
            assert (tmp_path / "paid.txt").read_text().split() == [str(frozen.pid)]
            code, output, _ = await sayso.cli("tasks")
            assert code == 0 and "done" in output
