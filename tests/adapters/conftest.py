import pytest

from fakes.slack import FakeSlack


@pytest.fixture
async def slack(monkeypatch):
    # A loaded machine must not meet Slack's deadlines first.
    monkeypatch.setattr("sayso.adapters.slack.people.LOOKUP_SECONDS", 60)
    monkeypatch.setattr("sayso.adapters.slack.session.ACK_SECONDS", 60)
    async with FakeSlack(rate_limits=False) as fake:
        yield fake
