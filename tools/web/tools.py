"""web_fetch and web_search."""

from typing import Annotated

from pydantic import Field

from ...runner.contracts.tool import Context, Result, Tool, tool
from .addresses import parse_url
from .settings import WebSettings


def web_tools(settings: WebSettings) -> list[Tool]:
    timeout = settings.seconds + 5  # our own limit comes first, with a clearer message

    @tool(risk="read", timeout=timeout)
    async def web_fetch(url: str, ctx: Context) -> Result:
        """GET a web page or PDF as text, with its source URL. Runs no scripts. Refuses private addresses."""
        from .client import fetch

        target = parse_url(url)
        # An open redirect on a listed domain must not be a way to reach any other unasked.
        confined = bool(ctx.untrusted_from) and settings.on_domain_list(target)
        return await fetch(target, settings, confined)

    @tool(risk="read", timeout=timeout, cost_usd=settings.search_usd)
    async def web_search(query: Annotated[str, Field(min_length=1, max_length=400)]) -> Result:
        """Search the web. Returns URLs, titles and snippets; read a hit with web_fetch."""
        from .client import search

        return await search(query, settings)

    return [web_fetch, web_search] if settings.searxng_url or settings.brave_key else [web_fetch]
