"""web_fetch and web_search."""

from typing import Annotated, Self

from pydantic import Field, HttpUrl, SecretStr, model_validator

from ...runner.tool import Context, Result, Tool, tool
from .addresses import AddressRules, parse_url, was_given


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


def web_tools(settings: WebSettings) -> list[Tool]:
    timeout = settings.seconds + 5  # our own limit comes first, with a clearer message

    @tool(risk="read", caution=settings.caution, timeout=timeout)
    async def web_fetch(url: str, ctx: Context) -> Result:
        """GET a web page or PDF as text, with its source URL. Runs no scripts. Refuses private addresses."""
        from .client import fetch

        target = parse_url(url)
        # An open redirect on a listed domain must not be a way to reach any other unasked.
        confined = (
            bool(ctx._host.outside) and settings.on_domain_list(target) and not was_given(target, ctx._host)
        )
        return await fetch(target, settings, confined)

    @tool(risk="read", timeout=timeout, cost_usd=settings.search_usd)
    async def web_search(query: Annotated[str, Field(min_length=1, max_length=400)]) -> Result:
        """Search the web. Returns URLs, titles and snippets; read a hit with web_fetch."""
        from .client import search

        return await search(query, settings)

    return [web_fetch, web_search] if settings.searxng_url or settings.brave_key else [web_fetch]
