import pytest

from fakes.slack import FakeSlack
from sayso.adapters import terminal


@pytest.fixture
async def slack(monkeypatch):
    # A loaded machine must not meet Slack's deadlines first.
    monkeypatch.setattr("sayso.adapters.slack.people.LOOKUP_SECONDS", 60)
    monkeypatch.setattr("sayso.adapters.slack.session.ACK_SECONDS", 60)
    async with FakeSlack(rate_limits=False) as fake:
        yield fake


@pytest.fixture(autouse=True)
def patient_terminal(monkeypatch):
    """On a loaded machine a chat may take seconds to print, and no courier is here to send again."""
    monkeypatch.setattr(terminal, "CONFIRM_SECONDS", 60)
