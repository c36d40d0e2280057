from contextlib import asynccontextmanager

from ..runner.config import Table


class ObserveSettings(Table):
    pass


@asynccontextmanager
async def observing(runner, settings):
    yield


async def metrics(runner) -> str:
    return ""


async def health(runner) -> dict:
    return {"ok": True}
