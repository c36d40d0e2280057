"""What an operator watches: the log, traces and metrics."""

from .logs import observing
from .measures import metrics
from .settings import ObserveSettings

__all__ = ["ObserveSettings", "metrics", "observing"]
