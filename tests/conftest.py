import gc
import logging
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

GUARD = Path(__file__).parent / "loopback_only"
sys.path.append(str(GUARD))

import loopback_only  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

gc.set_threshold(50_000)  # as `sayso` itself does

OURS = ("SAYSO_", "TELEGRAM_", "SLACK_", "DISCORD_", "ANTHROPIC_", "OPENAI_", "GOOGLE_", "GEMINI_", "OLLAMA_")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would search all that the SDKs have imported


@pytest.fixture(autouse=True)
def sealed(monkeypatch, tmp_path_factory):
    """No test sees the developer's settings, and neither it nor its children may leave loopback."""
    for name in list(os.environ):
        if name.startswith(OURS) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    attempts = tmp_path_factory.mktemp("guard") / "attempts"
    monkeypatch.setenv(loopback_only.RECORD, str(attempts))
    monkeypatch.setenv("PYTHONPATH", str(GUARD))
    monkeypatch.setenv("TZ", "UTC")  # the terminal's chat goes by the machine's zone
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    yield
    assert not attempts.exists(), f"tried to leave loopback: {attempts.read_text()}"


@pytest.fixture(autouse=True)
def logging_as_found():
    """A program that runs in this process sets up logging, which must not reach the next test."""
    root, ours = logging.getLogger(), logging.getLogger("sayso")
    handlers, levels = list(root.handlers), (root.level, ours.level)
    yield
    root.handlers = handlers
    root.setLevel(levels[0])
    ours.setLevel(levels[1])


@pytest.fixture
async def bot(tmp_path, monkeypatch):
    """`await bot(...)` starts a `harness.Bot` in a folder of its own."""
    from harness import Bot

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    started = []

    async def start(*script, **options):
        started.append(Bot(*script, **options))
        return await started[-1].start()

    yield start
    for each in started:
        await each.crash()
    for name, module in list(sys.modules.items()):  # plugins, whose names the next test may use
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]
