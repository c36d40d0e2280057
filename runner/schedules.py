from collections.abc import Mapping

from .config import Table
from .runtime import Runtime


class ScheduleSettings(Table):
    pass


async def install(rt: Runtime, configured: Mapping[str, ScheduleSettings]) -> None:
    pass
