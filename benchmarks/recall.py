"""How long recall by keyword takes over 100,000 facts, all in the scope that is searched.

    python -m benchmarks.recall [--facts N]

Each fact is 12 words, drawn from 30,000 with Zipf's law, so the commonest word is in two facts of three.
Each query takes words from one fact, its target. The time is that of the `recall` tool, without the model.
"""

import argparse
import asyncio
import itertools
import random
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import parts_of
from sayso.runner.contracts.channel import Message, Person, Place
from sayso.runner.contracts.config import Config
from sayso.runner.journal import Journal
from sayso.runner.service import Hooks, build
from sayso.tools.memory import recall

PERSON, PLACE = Person("bench:1", "Bench"), Place("bench", "dm")
QUERIES = 200
WORDS = [f"w{n}x" for n in range(30_000)]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def save(parts, facts, tx):
    for words in facts:
        parts.facts.save(tx, f"person {PERSON.id}", PERSON, " ".join(words))


def context(parts, tx):
    task = parts.intake.submit(tx, Message(PLACE, "1", PERSON, "hi", private=True))
    state = Journal(tx, str(PLACE)).state
    return parts.contexts.of(state.tasks[task])


def spread(seconds):
    median, p95 = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return f"median {median * 1_000:.1f} ms, p95 {p95 * 1_000:.1f} ms"


async def main(count):
    rng = random.Random(0)
    facts = [rng.choices(WORDS, cum_weights=WEIGHTS, k=12) for _ in range(count)]
    kinds = {
        "3 words of a fact": lambda words: rng.sample(words, 3),
        "all 12 words": lambda words: words,
        "the 5 commonest words": lambda words: WORDS[:5],
    }
    with tempfile.TemporaryDirectory() as home:
        async with build(Path(home), Config(), {}, Hooks()) as runner:
            parts = parts_of(runner)
            for start in range(0, count, 5_000):
                await parts.store.transact(partial(save, parts, facts[start : start + 5_000]))
            ctx = await parts.store.transact(partial(context, parts))
            print(f"{count:,} facts, {QUERIES} queries of each kind")
            for kind, pick in kinds.items():
                waits, work, found = [], [], 0
                for target in rng.choices(facts, k=QUERIES):
                    query = " ".join(pick(target))
                    start, used = time.perf_counter(), time.process_time()
                    result = await recall.run({"query": query}, ctx)
                    waits.append(time.perf_counter() - start)
                    work.append(time.process_time() - used)
                    found += " ".join(target) in result
                print(
                    f"{kind}: elapsed {spread(waits)}; CPU {spread(work)}; target found {found / QUERIES:.0%}"
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--facts", type=int, default=100_000)
    asyncio.run(main(parser.parse_args().facts))
