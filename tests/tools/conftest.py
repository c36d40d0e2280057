import pytest

from fakes.context import make_context
from fakes.site import FakeSite


@pytest.fixture
def ctx(tmp_path):
    return make_context(tmp_path)


@pytest.fixture
async def site():
    async with FakeSite() as site:
        yield site


@pytest.fixture
async def other():
    async with FakeSite() as site:
        yield site
