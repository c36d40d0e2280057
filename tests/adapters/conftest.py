import pytest

from fakes.slack import FakeSlack


@pytest.fixture
async def slack():
    async with FakeSlack(rate_limits=False) as fake:
        yield fake
