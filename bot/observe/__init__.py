"""What an operator watches: the log's lines about tasks, traces, health and metrics."""

from .measures import metrics
from .milestones import observing
from .probe import health
from .settings import ObserveSettings

__all__ = ["ObserveSettings", "health", "metrics", "observing"]
