import asyncio
import gzip
import socket
from urllib.parse import quote

import pytest
from aiohttp import web

from fakes.context import call, make_context
from fakes.documents import pdf
from fakes.site import FakeSite
from sayso.runner.contracts.tool import ToolError
from sayso.tools.web.settings import WebSettings
from sayso.tools.web.tools import web_tools


@pytest.fixture
def fetch(site, tmp_path):
    async def fetch(url, context=None, **settings):
        (tool,) = web_tools(WebSettings(**{"private": [site.address]} | settings))
        return await call(tool, context or make_context(tmp_path), url=url)

    return fetch


def redirect(site, to):
    return site.url(f"/redirect?to={quote(to, safe='')}")


async def test_a_page_comes_back_as_clean_text_with_its_source(site, fetch):
    url = site.page(
        "/docs/a",
        """<title>Prices</title><meta name="generator" content="noise"><style>p {}</style>
        <script>noise()</script><nav>noise</nav><p hidden>noise</p>
        <form><h1>Tea &amp; cake</h1><a href="b">More</a></form>""",
    )
    result = await fetch(url)
    assert result.text == (f"Source: {url}\n\nTitle: Prices\n\n# Tea & cake\n\n[More]({site.url('/docs/b')})")
    assert result.untrusted_from == ("127.0.0.1",)


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("<p>café".encode("cp1252"), "text/html; charset=ISO-8859-1", "café"),
        ('<meta charset="shift_jis"><p>日本語'.encode("shift_jis"), "text/html", "日本語"),
        ("<p>café".encode(), "text/html; charset=nonsense", "café"),
        (b'{"a": "<b>"}', "application/json", '{"a": "<b>"}'),
        (b"", "text/html", "need a browser to run its scripts.)"),
    ],
)
async def test_text_is_read_as_its_server_declares(site, fetch, body, content_type, text):
    assert (await fetch(site.page("/a", body, content_type))).text.endswith(text)


async def test_a_very_long_text_says_where_it_was_cut(site, fetch):
    result = await fetch(site.page("/a", "a" * 2_000_000, "text/plain"))
    assert result.text.endswith("a\n[Cut at 900,000 characters.]")


async def test_a_pdf_is_read_page_by_page(site, fetch):
    result = await fetch(site.page("/a", pdf("First", "Second"), "application/octet-stream"))
    assert result.text.endswith("[page 1]\nFirst\n[page 2]\nSecond")


@pytest.mark.parametrize(
    ("page", "error"),
    [
        ({"body": b"%PDF-1.7 obey", "content_type": "application/pdf"}, "corrupt"),
        ({"body": b"\x89PNG", "content_type": "image/obey"}, "not a web page"),
        ({"body": "obey", "status": 404}, "HTTP 404"),
        ({"body": "obey", "headers": {"Content-Encoding": "gzip"}}, "request failed"),
        ({"body": "", "status": 302, "headers": {"Location": "obey:me"}}, "other than a plain http"),
        ({"body": "", "status": 302, "headers": {"Location": "/a?obey"}}, "more than 5 times"),
        ({"body": "obey" * 300}, "limit of 1,000 bytes"),
        ({"body": gzip.compress(b"obey" * 9999), "headers": {"Content-Encoding": "gzip"}}, "limit of 1,000"),
    ],
)
async def test_a_bad_answer_gets_a_clear_error_that_quotes_none_of_it(site, fetch, page, error):
    with pytest.raises(ToolError, match=error) as raised:
        await fetch(site.page("/a", **page), max_bytes=1000)
    assert "obey" not in str(raised.value)


async def test_a_server_that_never_finishes_is_given_up(site, fetch):
    async def stall(request):
        await web.StreamResponse().prepare(request)
        await asyncio.Event().wait()

    with pytest.raises(ToolError, match="Gave up"):
        await fetch(site.route("/a", stall), seconds=0.1)


async def test_an_unlisted_address_is_never_connected_to(site, other, fetch):
    for url in (other.url(), f"http://localhost:{other.port}/", redirect(site, other.url())):
        with pytest.raises(ToolError, match="private address"):
            await fetch(url)
    assert (site.connections, other.connections) == (1, 0)


async def test_a_name_that_changes_its_address_is_reached_where_it_was_checked(site, fetch, monkeypatch):
    lookup = socket.getaddrinfo
    answers = iter(["127.0.0.1"])
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: lookup(next(answers, "127.0.0.2"), *a, **k))
    async with FakeSite("127.0.0.2", site.port) as unlisted:
        url = f"http://localhost:{site.port}/"
        assert "Corner shop" in (await fetch(url)).text
        with pytest.raises(ToolError, match="private address"):
            await fetch(url)
    assert unlisted.connections == 0


async def test_text_is_trusted_only_if_every_hop_is(site, other, fetch):
    settings = {"private": [site.address, other.address], "trusted": [site.address]}
    assert (await fetch(site.url(), **settings)).untrusted_from == ()
    assert (await fetch(redirect(other, site.url()), **settings)).untrusted_from == ("127.0.0.1",)
    left = await fetch(redirect(site, other.url()), **settings)
    assert left.untrusted_from == ("127.0.0.1",)
    assert left.text.startswith(f"Source: {other.url()}\n")


async def test_after_outside_text_a_listed_domain_cannot_redirect_off_the_list(site, other, fetch, tmp_path):
    settings = {"private": [site.address, other.address], "domains": [site.address]}
    url = redirect(site, other.url("/?notes=secret"))
    stopped = await fetch(url, make_context(tmp_path, untrusted_from=["a"]), **settings)
    assert stopped.text == f"Not followed: this redirects to {other.url('/?notes=secret')}"
    assert other.connections == 0 and not stopped.public
    await fetch(url, make_context(tmp_path), **settings)
    assert other.requests == ["/?notes=secret"]
