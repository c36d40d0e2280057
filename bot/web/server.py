from contextlib import asynccontextmanager


def channels():
    return []


@asynccontextmanager
async def serving(runner, settings):
    yield
