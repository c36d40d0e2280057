import pytest

from fakes.shop import Shop


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def team(bot, shop):
    """Like `bot`, with the shop's tools."""
    return lambda *script, tools=(), **options: bot(*script, tools=[*shop.tools, *tools], **options)
