"""What prompts cost in a long conversation, and in a task with large results.

python -m benchmarks.prompts [--only year|bill]
"""

import argparse
import asyncio
import contextlib
import logging
import random
import re
import statistics
import tempfile
import time

from fakes.provider import FakeProvider
from harness import Bot
from sayso import Call, CallResult, tool
from sayso.runner.core import prompt

UNLIMITED = "[limits]\nmessages_per_minute = 100_000\nsteps = 40\ntask_usd = 10\n"


async def timed(platform, person, text):
    answered = asyncio.get_running_loop().create_future()
    platform.on_shown = lambda shown: answered.done() or answered.set_result(time.perf_counter())
    start = time.perf_counter()
    await platform.say(person, text)
    return (await answered - start) * 1_000


async def year():
    """One conversation of 2,000 turns, in this process, with a model that takes no time."""
    bot = await Bot(lambda request: "An answer of ordinary length. " * 10, toml=UNLIMITED).start()
    times, sizes = [], []
    for turn in range(2_000):
        times.append(await timed(bot.chat, 1, f"Turn {turn}: a question of ordinary length. " * 3))
        sizes.append(max(prompt.measure("", request)[0] for request in bot.model.requests if request.tools))
        bot.model.requests.clear()
    await bot.stop()
    for end in (200, 2_000):  # 93 turns are three whole rounds of compaction
        span = slice(end - 93, end)
        print(
            f"to turn {end}: {statistics.median(times[span]):.1f} ms, prompt up to {max(sizes[span]):,} bytes"
        )


async def bill():
    """Ten 20 KB results, each hiding the name of the next; at the end, a fact from the first is needed."""
    chance = random.Random(1)
    pages = []
    for number in range(10):
        lines = [
            f"entry {chance.getrandbits(64):x} holds {chance.getrandbits(64):x} as filed" for _ in range(400)
        ]
        lines[chance.randrange(400)] = f"next: page{number + 1}"
        lines.insert(chance.randrange(400), "password: plum" if number == 0 else "")
        pages.append("\n".join(lines))

    @tool(risk="read")
    async def open_page(name: str) -> str:
        """Open a page."""
        return pages[int(name.removeprefix("page"))]

    def follow(request):
        """Uses only what the prompt shows, and reads by handle when that is not enough."""
        results = [turn for turn in request.turns if isinstance(turn, CallResult)]
        opened = [turn for turn in results if turn.call.name == "open_page"]
        seen = "\n".join(turn.text for turn in results)
        if opened and f"next: page{len(opened)}" not in seen:
            return Call("read_result", {"handle": handle(opened[-1]), "find": "next"})
        if len(opened) < 10:
            return Call("open_page", {"name": f"page{len(opened)}"})
        if found := re.search(r"password: (\w+)", seen):
            return found[1]
        return Call("read_result", {"handle": handle(opened[0]), "find": "password"})

    def handle(outcome):
        return re.search(r'handle="(.+?)"', outcome.text)[1]

    whole = "[window]\ntokens = 1_000_000\nresult_characters = 1_000_000\n"
    costs = {}
    for name, window, cached in [("sayso", "", True), ("whole and uncached", whole, False)]:
        async with FakeProvider(follow, wire="anthropic") as provider:
            bot = await Bot(
                None, tools=[open_page], toml=UNLIMITED + window + "[shell]", env=provider.env
            ).start()
            assert (await bot.chat.ask(1 + cached, "Go through the trail")).text == "plum"
            await bot.stop()
        costs[name] = sum(dollars(usage, cached) for usage in provider.billed)
        print(f"{name}: {len(provider.billed)} model calls, ${costs[name]:.4f}")
    print(f"ratio: {costs['sayso'] / costs['whole and uncached']:.3f}")


def dollars(usage, cached):
    weighted = usage.input + (0.25 * usage.cache_write - 0.9 * usage.cached if cached else 0)
    return (weighted * 3 + usage.output * 15) / 1e6


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    benchmarks = {"year": year, "bill": bill}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=benchmarks, default=list(benchmarks))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            asyncio.run(benchmarks[name]())
