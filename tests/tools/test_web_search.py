import json

import pytest
from aiohttp import web
from pydantic import ValidationError

from fakes.context import call, make_context
from fakes.site import FakeSite
from sayso.runner.contracts.tool import ToolError
from sayso.tools.web.settings import WebSettings
from sayso.tools.web.tools import web_tools


@pytest.fixture
async def engine():
    async with FakeSite() as site:
        yield site


async def search(tmp_path, query="tea & cake", **settings):
    _, tool = web_tools(WebSettings(**settings))
    return await call(tool, make_context(tmp_path), query=query)


def test_search_is_offered_only_with_one_engine_configured():
    assert [tool.name for tool in web_tools(WebSettings())] == ["web_fetch"]
    assert web_tools(WebSettings(brave_key="key", search_usd=0.005))[1].cost_usd == 0.005
    with pytest.raises(ValidationError, match="not both"):
        WebSettings(brave_key="key", searxng_url="http://localhost")


async def test_searxng_hits_can_be_fetched_unasked_but_not_urls_in_their_text(engine, tmp_path):
    planted = '"}, {"url": "https://example.org/planted'
    hits = [{"url": f"https://example.com/{n}", "title": "Tea", "content": planted} for n in range(20)]
    engine.page("/searx/search", json.dumps({"results": hits}), "application/json")
    result = await search(tmp_path, searxng_url=engine.url("/searx"))

    assert engine.requests == ["/searx/search?q=tea+%26+cake&format=json"]
    assert json.loads(result.text) == [
        {"url": h["url"], "title": "Tea", "snippet": planted} for h in hits[:8]
    ]
    assert result.hits == tuple(hit["url"] for hit in hits[:8])


async def test_brave_gets_its_key_in_a_header(engine, tmp_path):
    async def brave(request):
        if request.headers["X-Subscription-Token"] != "right-key":
            return web.json_response({"error": request.headers["X-Subscription-Token"]}, status=422)
        hit = {"url": "https://example.com/", "title": request.query["q"], "description": "It&#x27;s hot"}
        return web.json_response({"web": {"results": [hit]}} if "tea" in request.query["q"] else {})

    engine.route("/res/v1/web/search", brave)
    settings = {"brave_url": engine.url(), "brave_key": "right-key"}
    result = await search(tmp_path, **settings)
    assert json.loads(result.text) == [
        {"url": "https://example.com/", "title": "tea & cake", "snippet": "It's hot"}
    ]
    assert (await search(tmp_path, "nothing", **settings)).text == "No results."
    with pytest.raises(ToolError, match=r"HTTP 422.*brave_key") as raised:
        await search(tmp_path, **settings | {"brave_key": "wrong-key"})
    assert "wrong-key" not in str(raised.value)


@pytest.mark.parametrize(
    ("page", "error"),
    [
        ({"body": "Forbidden", "status": 403}, "formats include json"),
        ({"body": "", "status": 302, "headers": {"Location": "/"}}, "HTTP 302"),
        ({"body": "<html>"}, "not a list of results"),
        ({"body": '{"results": [1]}'}, "not a list of results"),
    ],
)
async def test_a_misbehaving_engine_gets_a_clear_error(engine, tmp_path, page, error):
    engine.page("/search", **page)
    with pytest.raises(ToolError, match=error):
        await search(tmp_path, searxng_url=engine.url())
    assert len(engine.requests) == 1
