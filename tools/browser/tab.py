"""One person's page in the browser, and what can be done to it."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from yarl import URL

from ...runner.contracts.tool import OutcomeUnknown, ToolError
from ..web.addresses import PrivateAddress
from .proxy import Proxy
from .view import View

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Frame, Page, Request

_REACTION_SECONDS = 0.3  # for scripts to respond to an action
_SETTLE_MS = 3_000  # for a page's requests to finish
_CLICKABLE_MS = 6_000  # for an element to be shown, enabled and still
_READ_MS = 6_000  # a frame that never loads is waited for this long, then left out
_SAVE_SECONDS = 5
_PRESSED = ("checkbox", "radio", "button")  # editable, to Playwright
NO_PAGE = "No page is open. Nothing was done. Use browser_open."
_CHANGED = "The page has changed since it was read. Nothing was done. Use browser_read."


@contextmanager
def explained(what: str, kind: type[Exception] = ToolError) -> Iterator[None]:
    """Errors carry no outside mark, so Playwright's messages, which quote the page, are left out."""
    from playwright.async_api import Error, TimeoutError

    try:
        yield
    except TimeoutError:
        raise kind(f"{what}: it took too long.") from None
    except Error as error:
        code = re.match(r"Page\.goto: net::(ERR_[A-Z_]+)", error.message)
        raise kind(f"{what}: {code[1].replace('SOCKS_', '')}." if code else f"{what}.") from None


class Tab:
    def __init__(self, context: "BrowserContext", profile: Path, proxy: Proxy, stack: AsyncExitStack) -> None:
        self.proxy = proxy
        self.view: View | None = None  # the page as last read, until it is acted on or navigates
        self.sources: set[URL] = set()  # every origin shown since `open`, frames and redirects included
        self.users = 0
        self.last_used = time.monotonic()
        self._context = context
        self._profile = profile
        self._stack = stack
        self._lock = asyncio.Lock()
        context.on("request", self._requested)
        context.on("page", lambda page: page.on("framenavigated", self._navigated))

    @classmethod
    async def start(cls, browser: "Browser", profile: Path, proxy: Proxy, seconds: float) -> "Tab":
        if not profile.exists():
            profile.parent.mkdir(parents=True, exist_ok=True)
            _write(profile, {})
        async with AsyncExitStack() as stack:
            context = await browser.new_context(
                proxy={"server": await stack.enter_async_context(proxy.serving()), "bypass": "<-loopback>"},
                storage_state=profile,
                accept_downloads=False,
                service_workers="block",
            )
            context.set_default_timeout(seconds * 1000)
            return cls(context, profile, proxy, stack.pop_all())

    @property
    def erased(self) -> bool:
        """Deleting the profile, from whatever process, signs its person out."""
        return not self._profile.exists()

    async def close(self) -> None:
        with suppress(ToolError), explained("Chromium has crashed"):
            await self._context.close()
        await self._stack.aclose()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._lock:
            try:
                yield
            except asyncio.CancelledError:
                await self._close_pages()  # or Playwright would go on, and might click after a stop
                raise
            await self._save()

    async def open(self, url: URL) -> None:
        await self._close_pages()
        self.sources.clear()
        self.proxy.refusals = 0
        try:
            with explained("The page did not load"):
                page = await self._context.new_page()
                await page.goto(str(url), wait_until="domcontentloaded")
        except ToolError:
            await self._close_pages()
            if self.proxy.refusals:
                raise PrivateAddress from None
            raise
        await self._settle()

    async def look(self) -> View:
        """Read the page. It keeps its id while nothing has changed, so that a read voids no open card."""
        fresh = await self._read()
        if self.view and (self.view.url, self.view.text) == (fresh.url, fresh.text):
            fresh = replace(fresh, id=self.view.id)
        self.view = fresh
        return fresh

    async def screenshot(self) -> bytes:
        with explained("The screenshot failed"):
            return await self._page.screenshot()

    async def click(self, view_id: str, ref: str) -> None:
        await self._verify(view_id, [ref])
        element = self._page.locator(f"aria-ref={ref}")
        with explained("Nothing was clicked. The element is disabled, hidden or covered"):
            await element.click(trial=True, timeout=_CLICKABLE_MS)
        async with self._acting():
            await element.click()

    async def type(self, view_id: str, fields: Mapping[str, str], enter: bool) -> None:
        view = await self._verify(view_id, list(fields))
        elements = {ref: self._page.locator(f"aria-ref={ref}") for ref in fields}
        choices = set()
        for ref, element in elements.items():
            with explained(f"Nothing was typed. {ref} is not a field"):
                if not await element.is_editable() or view.elements[ref]["role"] in _PRESSED:
                    raise ToolError(f"Nothing was typed. {ref} does not take text.")
                if await element.evaluate("element => element.tagName") == "SELECT":
                    choices.add(ref)
                    if fields[ref] not in view.options(ref):
                        raise ToolError(f"Nothing was typed. {ref} has no such option.")
        async with self._acting():
            for ref, element in elements.items():
                if ref in choices:
                    await element.select_option(label=fields[ref])
                else:
                    await element.fill(fields[ref])
            if enter:
                await element.press("Enter")

    @property
    def _page(self) -> "Page":
        """The newest, since a link may open another window."""
        if not self._context.pages:
            raise ToolError(NO_PAGE)
        return self._context.pages[-1]

    async def _read(self) -> View:
        page = self._page
        with explained("The page could not be read"):
            tree = await page.aria_snapshot_json(mode="ai", timeout=_READ_MS)
        return View.of(page.url, tree)

    async def _verify(self, view_id: str, refs: Sequence[str]) -> View:
        """The approved view, if the live page still matches it."""
        fresh = await self._read()
        if not self.view or self.view.id != view_id or not self.view.agrees(fresh, refs):
            raise ToolError(_CHANGED)
        return self.view

    @asynccontextmanager
    async def _acting(self) -> AsyncIterator[None]:
        self.view = None
        with explained("The browser broke off in the middle of the action", OutcomeUnknown):
            yield
        await asyncio.sleep(_REACTION_SECONDS)
        await self._settle()

    async def _settle(self) -> None:
        with suppress(ToolError), explained("Some pages never fall quiet"):
            await self._page.wait_for_load_state("networkidle", timeout=_SETTLE_MS)

    async def _close_pages(self) -> None:
        self.view = None
        for page in self._context.pages:
            with suppress(ToolError), explained("It has closed already"):
                await page.close()

    async def _save(self) -> None:
        with suppress(ToolError, OSError), explained("The last saved profile stays"):
            async with asyncio.timeout(_SAVE_SECONDS):
                state = await self._context.storage_state()
            if not self.erased:
                _write(self._profile, state)

    def _requested(self, request: "Request") -> None:
        if request.is_navigation_request() and request.url.startswith("http"):
            self.sources.add(URL(request.url, encoded=True).origin())

    def _navigated(self, frame: "Frame") -> None:
        if frame.parent_frame is None:
            self.view = None


def _write(profile: Path, state: object) -> None:
    draft = profile.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(state))
    draft.replace(profile)
