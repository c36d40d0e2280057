from .config import Table
from .runtime import Runtime


class RetentionSettings(Table):
    pass


async def install(rt: Runtime, settings: RetentionSettings) -> None:
    pass
