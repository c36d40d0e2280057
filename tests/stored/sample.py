"""The settings and tools that the sample homes were written with, and a way to start a bot on one."""

import asyncio
import itertools
import shutil
from pathlib import Path

from fakes.chat import FakeChat
from sayso import tool

TOKEN = "the-token-of-the-sample"
SETTINGS = """
approvals.expire_seconds = 3_000_000_000
prices.scripted = { input = 3.0, output = 15.0 }

[[rules]]
tool = "pay"
decision = "ask"
quorum = 2
"""


def folder_of(version):
    return Path(__file__).absolute().with_name(f"format-{version}")


class Tools:
    def __init__(self, hang_on=None):
        self.ran, self.release = [], asyncio.Event()

        @tool(risk="critical")
        async def pay(who: str) -> str:
            """Pay someone."""
            self.ran.append(who)
            return f"paid {who}"

        @tool
        async def ship(item: str) -> str:
            """Ship something."""
            self.ran.append(item)
            if item == hang_on:
                await asyncio.Future()
            return f"shipped {item}"

        @tool(risk="read")
        async def wait() -> None:
            """Wait."""
            self.ran.append("wait")
            await self.release.wait()

        self.all = [pay, ship, wait]


async def reopen(start, version):
    """`start` is the `bot` fixture. The bot's `ran` lists what its tools have done since."""
    shutil.copytree(folder_of(version), "home")
    tools, platforms = Tools(), [FakeChat(), FakeChat("other")]
    for platform in platforms:
        platform.ids = itertools.count(1_000)  # the sample has seen the first ones
    bot = await start(tools=tools.all, toml=SETTINGS, platforms=platforms)
    bot.ran = tools.ran
    return bot
