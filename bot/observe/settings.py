"""`[observe]` in sayso.toml."""

import re
from typing import Annotated, Literal

from pydantic import Field, SecretStr, field_validator

from ...runner.contracts.config import AnyCase, Table


class ObserveSettings(Table):
    log_format: Annotated[Literal["text", "json"], AnyCase] = "text"
    log_words: bool = False  # messages, answers and arguments
    otlp_url: str | None = None
    otlp_headers: dict[str, SecretStr] = Field(default_factory=dict)

    @field_validator("otlp_url")
    @classmethod
    def _for_traces(cls, url: str) -> str:
        if not re.fullmatch(r"https?://\S+", url):
            raise ValueError("expected a collector's address, such as http://localhost:4318")
        return f"{url.rstrip('/').removesuffix('/v1/traces')}/v1/traces"
