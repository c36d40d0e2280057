"""What `/metrics` answers. The names are public. None needs a pass over the journal."""

import time
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from ...runner.approvals import budget
from ...runner.journal.events import Ending
from ...runner.journal.tasks import OPEN
from ...runner.service import Service
from ...runner.store import Row

HELD = (
    "SELECT COUNT(*) FROM tasks WHERE status = 'working'"
    " AND (SELECT kind FROM events WHERE task = tasks.id ORDER BY seq DESC LIMIT 1) = 'ModelFailed'"
)
# A counter may never fall, as it would when a reservation is settled for less.
SPENT = (
    "SELECT COALESCE(SUM(usd), 0) - (SELECT COALESCE(SUM(usd), 0) FROM charges WHERE status = 'reserved')"
    " FROM spending WHERE person = ?"
)
TOKENS = (
    "SELECT model, SUM(input), SUM(output) FROM charges"
    " WHERE day = ? AND status = 'settled' AND model != '' GROUP BY model"
)


@dataclass(frozen=True)
class Measure:
    """A counter if its name ends in `_total`, or else a gauge."""

    name: str
    help: str
    rows: Sequence[Row]  # the labels' values, and then a number
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class _Collector:
    measures: Sequence[Measure]

    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

        for measure in self.measures:
            kind = CounterMetricFamily if measure.name.endswith("_total") else GaugeMetricFamily
            family = kind(f"sayso_{measure.name}", measure.help, labels=measure.labels)
            for *labels, number in measure.rows:
                family.add_metric(labels, round(number or 0, 9))  # sums of dollars jitter below that
            yield family


async def metrics(runner: Service) -> str:
    """In Prometheus's text format."""
    from prometheus_client import generate_latest

    groups = (_service, _tasks, _waits, _spending)
    return generate_latest(_Collector([each for group in groups async for each in group(runner)])).decode()


async def _service(runner: Service) -> AsyncIterator[Measure]:
    up = [(name, not connection.fault) for name, connection in runner.connections.items()]
    yield Measure("platform_up", "Whether the platform is connected.", up, ["platform"])
    paused = await runner.rt.store.read("SELECT COUNT(*) FROM notes WHERE topic = 'paused'")
    yield Measure("paused", "Whether an owner has paused sayso.", paused)


async def _tasks(runner: Service) -> AsyncIterator[Measure]:
    read = runner.rt.store.read
    counts = dict(map(tuple, await read("SELECT status, COUNT(*) FROM tasks GROUP BY status")))
    still_open = [(status, counts.get(status)) for status in OPEN]
    ended = [(outcome, counts.get(outcome)) for outcome in get_args(Ending)]
    yield Measure("tasks_open", "Tasks that have not ended.", still_open, ["status"])
    yield Measure("tasks_ended_total", "Tasks that have ended.", ended, ["outcome"])
    yield Measure("tasks_held", "Tasks that wait for the model after a failed call.", await read(HELD))


async def _waits(runner: Service) -> AsyncIterator[Measure]:
    read, now = runner.rt.store.read, time.time()
    [(cards, age)] = await read("SELECT COUNT(*), ? - MIN(created) FROM cards WHERE verdict IS NULL", now)
    yield Measure("cards_open", "Cards that wait for a decision.", [(cards,)])
    yield Measure("oldest_card_age_seconds", "Age of the oldest open card.", [(age,)])
    [(posts, age)] = await read("SELECT COUNT(*), ? - MIN(created) FROM outbox WHERE refusal IS NULL", now)
    yield Measure("posts_queued", "Posts still to be sent.", [(posts,)])
    yield Measure("oldest_post_age_seconds", "Age of the oldest post still to be sent.", [(age,)])
    refused = await read("SELECT COUNT(*) FROM outbox WHERE refusal IS NOT NULL")
    yield Measure("posts_set_aside", "Posts that a platform refused.", refused)


async def _spending(runner: Service) -> AsyncIterator[Measure]:
    read, today = runner.rt.store.read, runner.rt.ledger.today()
    yield Measure("spent_usd_total", "Dollars spent.", await read(SPENT, budget.EVERYONE))
    used = await read("SELECT SUM(usd) FROM spending WHERE person = ? AND day = ?", budget.EVERYONE, today)
    yield Measure("spent_today_usd", "Dollars spent today, with calls under way.", used)
    tokens = []
    for model, input, output in await read(TOKENS, today):
        tokens += [(model, "input", input), (model, "output", output)]
    yield Measure("tokens_today", "Tokens used today.", tokens, ["model", "direction"])
