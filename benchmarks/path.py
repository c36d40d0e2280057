"""The files and transactions that one Slack message takes through an approval: python -m benchmarks.path

The bot has its default tools, and talks to a fake Slack and a fake provider through the real SDKs. A file
counts if one of its functions is called. The round is played twice, so that imports and greetings are over.
"""

import asyncio
import sys
import threading
from collections import Counter
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import sayso
from fakes.platform import until
from fakes.provider import FakeProvider
from fakes.slack import FakeSlack
from harness import Bot
from sayso import Call, CallResult, tool

ROOT = str(Path(sayso.__file__).parent)
ROOMS = tuple(f"{ROOT}/{room}/" for room in ("adapters", "bot", "runner", "tools"))
PRICED = "[prices.fake-model]\ninput = 3\noutput = 15"


class Trace:
    def __init__(self):
        self.on, self.files, self.transactions = False, set(), Counter()

    def __call__(self, frame, event, _):
        code = frame.f_code
        if self.on and event == "call" and code.co_filename.startswith(ROOMS):
            self.files.add(code.co_filename.removeprefix(f"{ROOT}/"))

    def count(self, store):
        transact = store.transact

        async def counting(body):
            self.transactions[getattr(body, "func", body).__qualname__] += self.on
            return await transact(body)

        store.transact = counting


@tool(risk="critical")
async def refund(cents: int) -> str:
    """Refund."""
    return f"Refunded {cents}"


def script(request):
    last = request.turns[-1]
    return last.text if isinstance(last, CallResult) else Call("refund", {"cents": len(request.turns)})


async def play(trace):
    async with FakeSlack(rate_limits=False) as slack, FakeProvider(script) as provider:
        bot = await Bot(None, tools=[refund], toml=PRICED, env=provider.env, platforms=[slack]).start()
        trace.count(bot.parts.store.plain)
        for round in (1, 2):
            trace.on = round == 2
            await slack.say(1, "refund it")
            await slack.press(1, await slack.card(), "Approve")
            await until(lambda round=round: len(slack.find("Refunded")) == round)
            await asyncio.sleep(0.5)
        trace.on = False
        await bot.stop()


if __name__ == "__main__":
    threading.setprofile(trace := Trace())
    sys.setprofile(trace)
    with TemporaryDirectory() as folder, chdir(folder):
        asyncio.run(play(trace))
    sys.setprofile(None)
    print(*sorted(trace.files), *(f"{n} {name}" for name, n in (+trace.transactions).items()), sep="\n")
    print(f"{len(trace.files)} files, {trace.transactions.total()} transactions")
