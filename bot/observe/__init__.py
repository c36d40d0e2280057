"""What an operator watches: the log's lines about tasks, traces, health and metrics."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Literal, get_args

from pydantic import Field, SecretStr, field_validator

from ...runner import budget
from ...runner.config import Table
from ...runner.errors import import_extra
from ...runner.journal.events import Ending
from ...runner.runner import Runner
from ...runner.store import Row, StoreError, Tx
from . import milestones

HEALTH_SECONDS = 5


class ObserveSettings(Table):
    log_format: Literal["text", "json"] = "text"
    log_words: bool = False  # messages, answers and arguments
    otlp_url: str | None = None
    otlp_headers: dict[str, SecretStr] = Field(default_factory=dict)

    @field_validator("log_format", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("otlp_url")
    @classmethod
    def _for_traces(cls, url: str) -> str:
        if not re.fullmatch(r"https?://\S+", url):
            raise ValueError("expected a collector's address, such as http://localhost:4318")
        return f"{url.rstrip('/').removesuffix('/v1/traces')}/v1/traces"


@asynccontextmanager
async def observing(runner: Runner, settings: ObserveSettings) -> AsyncIterator[None]:
    store, ended = runner.rt.store, None
    async with AsyncExitStack() as stack:
        if settings.otlp_url:
            headers = {name: value.get_secret_value() for name, value in settings.otlp_headers.items()}
            traces = import_extra(f"{__package__}.traces", "otel").Traces(store, settings.otlp_url, headers)
            stack.push_async_callback(asyncio.to_thread, traces.close)
            ended = traces.add
        if ended or milestones.log.isEnabledFor(logging.INFO):
            follower = milestones.Milestones(store, settings.log_words, ended)
            following = asyncio.create_task(follower.run())
            stack.push_async_callback(asyncio.wait_for, following, None)
            stack.callback(follower.close)
        yield


async def health(runner: Runner) -> dict[str, Any]:
    """It is ok while the database takes writes and every platform is connected."""

    def probe(tx: Tx) -> bool:
        tx.set_note("health", "", str(time.time()))  # only a write notices a full disk
        return bool(tx.note("paused"))

    database, paused = "ok", None
    try:
        paused = await asyncio.wait_for(runner.rt.store.transact(probe), HEALTH_SECONDS)
    except StoreError as error:
        database = str(error)
    except TimeoutError:
        database = f"no answer in {HEALTH_SECONDS} seconds"
    platforms = {
        name: {"ok": not connection.fault, "since": connection.since, "fault": connection.fault}
        for name, connection in runner.connections.items()
    }
    ok = database == "ok" and all(platform["ok"] for platform in platforms.values())
    return {"ok": ok, "database": database, "paused": paused, "platforms": platforms}


async def metrics(runner: Runner) -> str:
    """In Prometheus's text format. All come from the store, and none needs a pass over the journal."""
    from prometheus_client import generate_latest
    from prometheus_client.core import Metric

    families = []
    for (name, about, *labels), rows in (await _measures(runner)).items():
        family = Metric(
            f"sayso_{name.removesuffix('_total')}", about, "counter" if name.endswith("_total") else "gauge"
        )
        for *values, number in rows:
            family.add_sample(f"sayso_{name}", dict(zip(labels, values, strict=True)), number or 0)
        families.append(family)
    return generate_latest(_Collected(families)).decode()


@dataclass
class _Collected:
    families: list[Any]

    def collect(self) -> list[Any]:
        return self.families


async def _measures(runner: Runner) -> dict[tuple[str, ...], list[Row]]:
    """By each metric's name, help and labels: rows of label values that end in a number."""
    read, now, today = runner.rt.store.read, time.time(), budget.today(runner.rt)
    tasks = dict(map(tuple, await read("SELECT status, COUNT(*) FROM tasks GROUP BY status")))
    spent = "SELECT SUM(usd) FROM spending WHERE person = ?"
    return {
        ("platform_up", "Whether the platform is connected.", "platform"): [
            (name, not connection.fault) for name, connection in runner.connections.items()
        ],
        ("paused", "Whether an owner has paused sayso."): await read(
            "SELECT COUNT(*) FROM notes WHERE topic = 'paused'"
        ),
        ("tasks_open", "Tasks that have not ended.", "status"): [
            (status, tasks.get(status)) for status in ("queued", "working", "background", "waiting")
        ],
        ("tasks_ended_total", "Tasks that have ended.", "outcome"): [
            (outcome, tasks.get(outcome)) for outcome in get_args(Ending)
        ],
        ("tasks_held", "Tasks that wait for the model after a failed call."): await read(
            "SELECT COUNT(*) FROM tasks WHERE status = 'working'"
            " AND (SELECT kind FROM events WHERE task = tasks.id ORDER BY seq DESC LIMIT 1) = 'Failed'"
        ),
        ("cards_open", "Cards that wait for a decision."): await read(
            "SELECT COUNT(*) FROM cards WHERE verdict IS NULL"
        ),
        ("oldest_card_seconds", "Age of the oldest open card."): await read(
            "SELECT ? - MIN(created) FROM cards WHERE verdict IS NULL", now
        ),
        ("outbox_queued", "Posts still to be sent."): await read(
            "SELECT COUNT(*) FROM outbox WHERE refusal IS NULL"
        ),
        ("outbox_set_aside", "Posts that a platform refused."): await read(
            "SELECT COUNT(*) FROM outbox WHERE refusal IS NOT NULL"
        ),
        ("oldest_post_seconds", "Age of the oldest post still to be sent."): await read(
            "SELECT ? - MIN(created) FROM outbox WHERE refusal IS NULL", now
        ),
        ("spent_usd", "Dollars spent or reserved, ever."): await read(spent, budget.EVERYONE),
        ("spent_today_usd", "Dollars spent or reserved today."): await read(
            f"{spent} AND day = ?", budget.EVERYONE, today
        ),
        ("tokens_today", "Tokens used today.", "model", "direction"): [
            (model, direction, count)
            for model, *counts in await read(
                "SELECT model, SUM(input), SUM(output) FROM charges"
                " WHERE day = ? AND status = 'settled' AND model != '' GROUP BY model",
                today,
            )
            for direction, count in zip(("input", "output"), counts, strict=True)
        ],
    }
