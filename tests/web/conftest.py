import sys

import pytest

from fakes.chat import obey
from sayso import tool
from web.served import ServedBot


@pytest.fixture
async def served(tmp_path, monkeypatch):
    """`await served(...)` starts a bot with a `pay` tool, whose calls are in `paid`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    started = []

    async def start(script=obey, *, tools=(), toml="", console="port = 0", **options):
        @tool(risk="critical")
        async def pay(who: str, cents: int = 100) -> str:
            """Pay someone."""
            bot.paid.append((who, cents))
            return f"paid {who}"

        bot = ServedBot(script, tools=[pay, *tools], toml=f"{toml}\n[console]\n{console}", **options)
        bot.paid = []
        started.append(bot)
        return await bot.start()

    yield start
    for bot in started:
        await bot.crash()
