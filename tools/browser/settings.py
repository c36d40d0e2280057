"""The `[browser]` table."""

from pydantic import Field

from ...runner.contracts.config import Table


class BrowserSettings(Table):
    chromium: str | None = None
    sandbox: bool = True
    seconds: float = Field(20, gt=0)
    idle_seconds: float = Field(1800, gt=0)
    max_open: int = Field(4, gt=0)
