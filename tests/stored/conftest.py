import logging
import sys

import pytest


@pytest.fixture
def log_settings(monkeypatch):
    """Puts back what `logs.set_up` changes."""
    root = logging.getLogger()
    level = root.level
    monkeypatch.setattr(root, "handlers", [])
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    yield
    logging.captureWarnings(False)
    logging.getLogger("sayso").setLevel(logging.NOTSET)
    root.setLevel(level)
