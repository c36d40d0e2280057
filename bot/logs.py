"""Logs go to standard error, with no secret in them."""

import logging

from ..runner.redact import Redactor
from .observe import ObserveSettings


class _Redacting(logging.Formatter):
    def __init__(self, redact: Redactor) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        return self._redact(super().format(record))


def set_up(redact: Redactor, level: int, settings: ObserveSettings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(redact))
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    logging.getLogger("sayso").setLevel(level)
