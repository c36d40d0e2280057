"""The `[web]` table."""

from typing import Self

from pydantic import Field, HttpUrl, SecretStr, model_validator

from .addresses import AddressRules


class WebSettings(AddressRules):
    max_bytes: int = Field(10_000_000, gt=0)
    seconds: float = Field(25, gt=0)
    redirects: int = Field(5, ge=0)
    searxng_url: HttpUrl | None = None
    brave_key: SecretStr | None = None
    brave_url: HttpUrl = HttpUrl("https://api.search.brave.com")
    search_usd: float = Field(0.0, ge=0)

    @model_validator(mode="after")
    def _one_search_engine(self) -> Self:
        if self.searxng_url and self.brave_key:
            raise ValueError("set searxng_url or brave_key, not both")
        return self
