"""`[observe]` in sayso.toml."""

import re
from typing import Literal

from pydantic import Field, SecretStr, field_validator

from ...runner.config import Table


class ObserveSettings(Table):
    log_format: Literal["text", "json"] = "text"
    log_words: bool = False  # messages, answers and arguments
    otlp_url: str | None = None
    otlp_headers: dict[str, SecretStr] = Field(default_factory=dict)

    @field_validator("log_format", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("otlp_url")
    @classmethod
    def _for_traces(cls, url: str) -> str:
        if not re.fullmatch(r"https?://\S+", url):
            raise ValueError("expected a collector's address, such as http://localhost:4318")
        return f"{url.rstrip('/').removesuffix('/v1/traces')}/v1/traces"
