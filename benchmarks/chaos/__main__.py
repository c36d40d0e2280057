"""Kills a busy sayso again and again, and counts from the outside what was lost or repeated.

python -m benchmarks.chaos --kills 300 --messages 3000 --seed 1
python -m benchmarks.chaos --postgres --kills 60 --messages 1500 --seed 3
"""

import argparse
import asyncio
import logging
import shutil
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from .cluster import Cluster
from .processes import OneProcess
from .tally import tally
from .world import World

MOST_SIGNS = 16  # of work, before a kill
MOST_DELAY = 0.04  # seconds between the last of them and the kill
DURING_START = 0.1  # the share of kills that come at any moment of a start instead


async def strike(world, bots, random):
    if random.random() < DURING_START:
        await asyncio.sleep(random.uniform(0, 0.5))
    else:
        await world.signs_of_work(random.randint(1, MOST_SIGNS))
        await asyncio.sleep(random.uniform(0, MOST_DELAY))
    await bots.strike(world.note_kill)


async def run(folder, kills, messages, seed, deployment):
    """Returns the figures, and the violations of each kind."""
    random = Random(f"{seed} kills")
    # Each kill belongs to a message, so that the kills are spread over the whole run.
    points = sorted(random.randint(1, messages) for _ in range(kills))
    async with World(folder, seed) as world, deployment(folder, world.env) as bots:
        await world.connected()
        for number, (point, following) in enumerate(zip(points, [*points, messages][1:], strict=True), 1):
            await world.talk(point)
            async with asyncio.TaskGroup() as group:
                group.create_task(strike(world, bots, random))
                group.create_task(world.talk(following))
            if number % 25 == 0:
                print(f"{number} kills, {len(world.seen.asked)} messages", file=sys.stderr)
        await world.talk(messages)
        await world.settle()
    figures, violations = tally(world.seen, world.effects())
    return figures, violations | {"exits that were not kills": bots.exits}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--messages", type=int, default=3_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--postgres", action="store_true", help="a gateway, a standby and three workers")
    args = parser.parse_args()
    if args.kills < 0 or args.messages < 1:
        parser.error("it takes at least one message, and zero or more kills")
    logging.getLogger("aiohttp.server").disabled = True  # each kill cuts off requests

    folder, started = Path(tempfile.mkdtemp(prefix="sayso-chaos-")), time.monotonic()
    deployment = Cluster if args.postgres else OneProcess
    figures, violations = asyncio.run(run(folder, args.kills, args.messages, args.seed, deployment))
    for name, count in (figures | {"seconds": round(time.monotonic() - started)}).items():
        print(f"{count:7,} {name}")
    print()
    for name, cases in violations.items():
        print(f"{len(cases):7,} {name}", *cases[:10], sep="\n          ")
    if any(violations.values()):
        print(f"\nThe log and the home are in {folder}")
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
