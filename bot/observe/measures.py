"""What `/metrics` answers."""

from types import SimpleNamespace

from ...runner.service import Service

# The names are public. Each has its help and its labels, and is a gauge unless it ends in `_total`.
METRICS = {
    "platform_up": ["Whether the platform is connected.", "platform"],
    "paused": ["Whether an owner has paused sayso."],
    "tasks_open": ["Tasks that have not ended.", "status"],
    "tasks_ended_total": ["Tasks that have ended.", "outcome"],
    "tasks_held": ["Tasks that wait for the model after a failed call."],
    "cards_open": ["Cards that wait for a decision."],
    "oldest_card_age_seconds": ["Age of the oldest open card."],
    "posts_queued": ["Posts still to be sent."],
    "oldest_post_age_seconds": ["Age of the oldest post still to be sent."],
    "posts_set_aside": ["Posts that a platform refused."],
    "spent_usd_total": ["Dollars spent."],
    "spent_today_usd": ["Dollars spent today, with calls under way."],
    "tokens_today": ["Tokens used today.", "model", "direction"],
}


async def metrics(runner: Service) -> str:
    """In Prometheus's text format."""
    from prometheus_client import generate_latest
    from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

    samples, families = await runner.monitoring.metrics(), []
    for name, (help, *labels) in METRICS.items():
        kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
        families.append(family := kind(f"sayso_{name}", help, labels=labels))
        for *values, number in samples[name]:
            family.add_metric(values, round(number or 0, 9))  # sums of dollars jitter below that
    return generate_latest(SimpleNamespace(collect=lambda: families)).decode()
