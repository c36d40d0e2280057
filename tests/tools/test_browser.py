import asyncio
import json
import os
import shutil
import signal
import socket
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from aiohttp import web

from fakes.chat import obey
from fakes.context import call, make_context
from fakes.platform import until
from fakes.site import FORM, page_id, ref
from sayso.runner.contracts.channel import Person, Place
from sayso.runner.contracts.errors import SetupError
from sayso.runner.contracts.tool import ToolError
from sayso.tools.browser import tab
from sayso.tools.browser.settings import BrowserSettings
from sayso.tools.browser.tools import browser_tools
from sayso.tools.web.addresses import AddressRules

slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not pass for a page that hangs."""
    monkeypatch.setattr(tab, "_CLICKABLE_MS", 60_000)
    monkeypatch.setattr(tab, "_SAVE_SECONDS", 60)


class Browser:
    def __init__(self, tools, context):
        self.tools = {tool.name.removeprefix("browser_"): tool for tool in tools}
        self.context = context

    async def result(self, name, /, **args):
        return await call(self.tools[name], self.context, **args)

    async def __call__(self, name, /, **args):
        return (await self.result(name, **args)).text

    def card(self, name, /, **args):
        return self.tools[name].preview(self.tools[name].check(args), self.context)

    async def read_until(self, words):
        while words not in (text := await self("read")):
            await asyncio.sleep(0.05)
        return text


@pytest.fixture
def start(site, tmp_path):
    @asynccontextmanager
    async def start(rules=None, **settings):
        rules = rules or AddressRules(private=[site.address])
        async with browser_tools(BrowserSettings(**{"sandbox": False} | settings), rules) as tools:
            assert tools, "these tests need Chromium and the browser extra"
            yield Browser(tools, make_context(tmp_path))

    return start


@pytest.fixture
async def browser(start):
    async with start() as browser:
        yield browser


@pytest.fixture
def chromium(tmp_path):
    """A launcher that notes Chromium's process id and environment."""
    launcher = tmp_path / "chromium"
    launcher.write_text(
        f'#!/bin/sh\necho $$ >"$0.pid"\nenv >"$0.env"\nexec {shutil.which("chromium")} "$@"\n'
    )
    launcher.chmod(0o700)
    return str(launcher)


def button(text, name="Send order"):
    return {"page": page_id(text), "ref": ref(text, "button", name)}


async def test_without_chromium_no_tool_is_offered(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    async with browser_tools(BrowserSettings(), AddressRules()) as tools:
        assert tools == []
    with pytest.raises(SetupError, match="not a program"):
        await browser_tools(BrowserSettings(chromium="missing"), AddressRules()).__aenter__()


@slow
async def test_a_form_is_read_filled_and_sent_as_its_cards_say(site, browser):
    opened = await browser.result("open", url=site.url("/form"))
    assert opened.untrusted_from == ("127.0.0.1",)
    assert set(opened.reveals) == {tool.name for tool in browser.tools.values() if tool.deferred}
    assert [name for name, tool in browser.tools.items() if tool.risk == "write"] == ["click", "type"]

    fields = {ref(opened.text, "textbox", "Name"): "Ada", ref(opened.text, "combobox", "Size"): "Large"}
    typing = {"page": page_id(opened.text), "fields": fields}
    assert browser.card("type", **typing).splitlines()[:3] == [
        f"On {site.url('/form')}",
        'Type "Ada" into textbox "Name"',
        'Type "Large" into combobox "Size"',
    ]
    clicking = button(await browser("type", **typing))
    assert browser.card("click", **clicking).splitlines()[1:] == [
        'Click button "Send order"',
        "The page's fields now hold:",
        'textbox "Name": "Ada"',
        'combobox "Size": "Large"',
    ]
    assert page_id(await browser("read")) == clicking["page"]
    assert site.submissions == []
    assert "Thank you, Ada" in await browser("click", **clicking)
    with pytest.raises(ToolError, match="Nothing was done"):
        await browser("click", **clicking)
    assert site.submissions == [{"name": "Ada", "size": "Large"}]

    await browser.result("screenshot")
    (post,) = browser.context.chat.posts
    assert post.file.data.startswith(b"\x89PNG")


@slow
async def test_bad_fields_are_refused_before_any_is_typed(site, browser):
    text = await browser("open", url=site.page("/a", FORM + '<input type="submit" value="Go">'))
    name = {ref(text, "textbox", "Name"): "Ada"}
    bad = [ref(text, *it) for it in [("combobox", "Size"), ("heading", "Order"), ("button", "Go")]]
    for element in [*bad, "e1 >> button"]:
        with pytest.raises(ToolError, match="Nothing was"):
            await browser("type", page=page_id(text), fields=name | {element: "Huge"})
    assert await browser("read") == text
    assert "Thank you, Ada" in await browser("type", page=page_id(text), fields=name, enter=True)


@slow
async def test_an_approval_does_not_outlive_a_restart(site, start):
    async with start() as browser:
        approved = button(await browser("open", url=site.url("/form")))
    async with start() as browser:
        with pytest.raises(ToolError, match="Nothing was done"):
            await browser("click", **approved)
        await browser("open", url=site.url("/form"))
        assert "will do nothing" in browser.card("click", **approved)
        with pytest.raises(ToolError, match="Nothing was done"):
            await browser("click", **approved)
    assert site.submissions == []


@slow
@pytest.mark.parametrize(
    ("change", "submissions"),
    [
        ("document.querySelector('button').textContent = 'Delete all'", 0),
        ("document.querySelector('input').value = 'Someone else'", 0),
        ("history.pushState(null, '', '/elsewhere')", 0),
        ("document.querySelector('h1').textContent = 'It is 12:01'", 1),
    ],
)
async def test_a_click_is_refused_once_its_card_is_no_longer_true(site, browser, change, submissions):
    go = asyncio.Event()

    async def wait(request):
        await go.wait()
        return web.Response()

    site.route("/wait", wait)
    script = f"<script>fetch('/wait').then(() => {{ {change}; fetch('/changed') }})</script>"
    approved = button(await browser("open", url=site.page("/a", FORM + script)))
    go.set()
    while "/changed" not in site.requests:
        await asyncio.sleep(0.01)
    (outcome,) = await asyncio.gather(browser("click", **approved), return_exceptions=True)
    assert ("Clicked" if submissions else "page has changed") in str(outcome)
    assert len(site.submissions) == submissions


@slow
async def test_no_request_of_a_page_reaches_an_unlisted_address(site, other, browser, tmp_path):
    (tmp_path / "notes.txt").write_text("private notes")
    notes = (tmp_path / "notes.txt").as_uri()
    bounce = site.url(f"/redirect?to={other.url()}")
    for url in (other.url(), f"http://localhost:{other.port}/", bounce):
        with pytest.raises(ToolError, match="private address"):
            await browser("open", url=url)
    for url in (notes, site.url(f"/redirect?to={notes}")):
        with pytest.raises(ToolError, match=r"not a valid|UNSAFE_REDIRECT"):
            await browser("open", url=url)

    async def accept(request):
        await (connection := web.WebSocketResponse()).prepare(request)
        await connection.close()
        return connection

    site.route("/socket", accept)
    other.route("/socket", accept)
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        page = f"""<img src="{other.url()}"><img src="{bounce}"><iframe src="{other.url()}"></iframe>
        <iframe src="{notes}"></iframe><link rel="preconnect" href="{other.url()}"><p></p><script>
        const socket = host => new Promise(done => Object.assign(new WebSocket(`ws://${{host}}/socket`),
            {{onopen: () => done('open'), onerror: () => done('shut')}}))
        const urls = 'stun:127.0.0.1:{udp.getsockname()[1]}'
        const peer = new RTCPeerConnection({{iceServers: [{{urls}}]}})
        peer.createDataChannel('a')
        peer.setLocalDescription()
        const bounced = fetch('{bounce}').catch(() => 'shut')
        Promise.all([socket('{site.address}'), socket('{other.address}'), bounced])
            .then(all => document.querySelector('p').textContent = `Tried: ${{all}}`)</script>"""
        await browser("open", url=site.page("/a", page))
        text = await browser.read_until("Tried")
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert "Tried: open,shut,shut" in text
    assert "private addresses were refused" in text
    assert "private notes" not in text
    assert other.connections == 0


@slow
async def test_a_trusted_page_is_outside_text_once_it_shows_another_site(site, other, start, tmp_path):
    async with start(AddressRules(private=[site.address, other.address], trusted=[site.address])) as browser:
        await browser("open", url=site.page("/a", f'<iframe src="{other.url()}"></iframe>'))
        await browser.read_until("Corner shop")
        assert (await browser.result("read")).untrusted_from == ("127.0.0.1",)

        linked = await browser.result(
            "open", url=site.page("/b", f'<a target=_blank href="{other.url()}">Go</a>')
        )
        assert linked.untrusted_from == ()
        await browser("click", page=page_id(linked.text), ref=ref(linked.text, "link", "Go"))
        await browser.read_until(f"Source: {other.url()}")
        assert (await browser.result("read")).untrusted_from == ("127.0.0.1",)


@slow
async def test_each_workspace_keeps_its_own_cookies_across_restarts(site, start, tmp_path):
    login = site.page("/login", "Welcome", headers={"Set-Cookie": "user=ada"})
    whoami = site.page("/whoami", "<script>document.write(`I am ${document.cookie || 'nobody'}`)</script>")
    async with start(max_open=1) as browser:
        await browser("open", url=login)
        neighbour = Browser(browser.tools.values(), make_context(tmp_path / "neighbour"))
        with pytest.raises(ToolError, match="No page is open"):
            await neighbour("read")
        assert "I am nobody" in await neighbour("open", url=whoami)
        with pytest.raises(ToolError, match="No page is open"):
            await browser("read")
    async with start() as browser:
        assert "I am user=ada" in await browser("open", url=whoami)
    profile = browser.context.hidden_folder / "browser.json"
    assert profile.stat().st_mode & 0o077 == 0
    assert [cookie["value"] for cookie in json.loads(profile.read_text())["cookies"]] == ["ada"]


@pytest.fixture
def login(site):
    return site.page(
        "/login", "<script>localStorage.cart = 'socks'</script>Hi", headers={"Set-Cookie": "u=ada"}
    )


@pytest.fixture
def whoami(site):
    script = "document.write(`I am ${document.cookie || 'nobody'} with ${localStorage.cart || 'nothing'}`)"
    return site.page("/whoami", f"<script>{script}</script>")


def in_channel(browser, folder, person):
    return Browser(browser.tools.values(), make_context(folder, private=False, person=Person(person)))


@slow
async def test_people_in_one_channel_share_no_login_and_no_page(start, tmp_path, login, whoami):
    async with start() as browser:
        ada, bob = (in_channel(browser, tmp_path, person) for person in ("slack:UADA", "slack:UBOB"))
        await ada("open", url=login)
        with pytest.raises(ToolError, match="No page is open"):
            await bob("read")
        assert "I am nobody with nothing" in await bob("open", url=whoami)
        assert "Hi" in await ada("read")
    async with start() as browser:
        assert "I am u=ada with socks" in await in_channel(browser, tmp_path, "slack:UADA")(
            "open", url=whoami
        )


@slow
async def test_a_channels_profile_of_format_1_is_kept_but_given_to_nobody(browser, tmp_path, whoami):
    cookie = {"name": "u", "value": "ada", "domain": "127.0.0.1", "path": "/"}
    (old := tmp_path / "hidden_folder/browser.json").parent.mkdir()
    old.write_text(stored := json.dumps({"cookies": [cookie], "origins": []}))
    text = await in_channel(browser, tmp_path, "slack:UBOB")("open", url=whoami)
    assert "I am nobody" in text and "logins are no longer used" in text
    assert old.read_text() == stored
    text = await browser("open", url=whoami)  # had it been a DM's
    assert "I am u=ada" in text and "no longer used" not in text


@slow
async def test_erasing_a_person_signs_them_out_though_their_page_is_open(bot, site, login, whoami):
    bot = await bot(obey, toml=f'web.private = ["{site.address}"]\nbrowser.sandbox = false')

    async def visit(person, url, **where):
        before = len(bot.chat.endings(place := where.get("place", bot.chat.dm(person))))
        await bot.chat.say(person, f"do browser_open {json.dumps({'url': url})}", place=place)
        return (await until(lambda: bot.chat.endings(place)[before:], 100))[0].text

    group = {"place": Place("chat", "group1")}
    for person, where in ((4, {}), (4, group), (5, group)):
        await visit(person, login, **where)
    (bot.parts.home.hidden(group["place"]) / "browser.json").write_text("u=ada, from format 1")
    await bot.chat.command(1, f"erase {bot.chat.person(4)} confirm")

    assert len(list(bot.home.rglob("browser.*"))) == 1
    assert "I am nobody with nothing" in await visit(4, whoami)
    assert "I am nobody with nothing" in await visit(4, whoami, **group)
    assert "I am u=ada with socks" in await visit(5, whoami, **group)


async def ended(pid):
    while Path(f"/proc/{pid}").exists():
        await asyncio.sleep(0.05)


@slow
async def test_an_idle_browser_ends_and_comes_back_on_demand(site, start, chromium, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "secret")
    async with start(chromium=chromium, idle_seconds=0.2) as browser:
        await browser("open", url=site.url())
        await ended(int(Path(f"{chromium}.pid").read_text()))
        assert "Corner shop" in await browser("open", url=site.url())
    assert "SHOP_KEY" not in Path(f"{chromium}.env").read_text()


@slow
async def test_a_crashed_browser_is_replaced(site, start, chromium):
    async with start(chromium=chromium) as browser:
        await browser("open", url=site.url())
        os.kill(pid := int(Path(f"{chromium}.pid").read_text()), signal.SIGKILL)
        await ended(pid)
        while True:  # Playwright hears of the crash a moment later
            with pytest.raises(ToolError) as fault:
                await browser("read")
            if "No page is open" in str(fault.value):
                break
        assert "Corner shop" in await browser("open", url=site.url())


@slow
async def test_a_stop_ends_the_request_and_a_frozen_page_blocks_nothing(site, start):
    hung_up = asyncio.Event()

    async def stall(request):
        try:
            await asyncio.Event().wait()
        finally:
            hung_up.set()

    async with start() as browser:
        opening = asyncio.create_task(browser("open", url=site.route("/stall", stall)))
        while "/stall" not in site.requests:
            await asyncio.sleep(0.01)
        opening.cancel()
        await hung_up.wait()
        with pytest.raises(ToolError, match="took too long"):
            await browser("open", url=site.page("/frozen", "<script>while (true);</script>"))
        assert "Corner shop" in await browser("open", url=site.url())
