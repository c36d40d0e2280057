"""One Chromium, and in it a tab for each profile that is browsing."""

import asyncio
import logging
import os
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...runner.contracts.tool import ToolError
from ..web.addresses import AddressRules
from .proxy import Proxy
from .settings import BrowserSettings
from .tab import NO_PAGE, Tab, explained
from .view import View

if TYPE_CHECKING:
    from playwright.async_api import Browser

log = logging.getLogger(__name__)

_SWEEP_SECONDS = 5
_ENVIRONMENT = ("PATH", "HOME", "LANG", "TZ", "TMPDIR", "SYSTEMROOT")
_FLAGS = (
    "--disable-background-networking",
    "--autofill-server-url=about:blank",  # or Chromium describes each form it sees to Google
    # Chromium itself can reach no host. Only the tabs' proxies resolve names.
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # UDP would go around the proxy.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


class Tabs:
    def __init__(self, program: str, settings: BrowserSettings, rules: AddressRules) -> None:
        self._program = program
        self._settings = settings
        self._rules = rules
        self._tabs: dict[Path, Tab] = {}  # by profile
        self._lock = asyncio.Lock()  # held to open or close a tab, or Chromium
        self._browser: Browser | None = None
        self._running = AsyncExitStack()
        self._sweeper: asyncio.Task[None] | None = None

    def view(self, profile: Path) -> View | None:
        tab = self._tabs.get(profile)
        return tab.view if tab and not tab.erased else None

    @asynccontextmanager
    async def use(self, profile: Path, create: bool = False) -> AsyncIterator[Tab]:
        """A profile's tab, for one call at a time."""
        async with self._lock:
            if self._browser and not self._browser.is_connected():
                await self._close_all()
            if profile in self._tabs and self._tabs[profile].erased:
                await self._tabs.pop(profile).close()
            if profile not in self._tabs:
                if not create:
                    raise ToolError(NO_PAGE)
                await self._add(profile)
            tab = self._tabs[profile]
            tab.users += 1
        try:
            async with tab.turn():
                yield tab
        finally:
            tab.users -= 1
            tab.last_used = time.monotonic()

    async def aclose(self) -> None:
        async with self._lock:
            if self._sweeper:
                self._sweeper.cancel()
            await self._close_all()

    async def _add(self, profile: Path) -> None:
        if len(self._tabs) >= self._settings.max_open:
            if not (unused := self._unused()):
                raise ToolError("The browser is busy with other people. Try again shortly.")
            await self._tabs.pop(unused[0]).close()
        if not self._sweeper:
            self._sweeper = asyncio.create_task(self._sweep())
        self._browser = self._browser or await self._launch()
        with explained(f"The browser could not load its profile, {profile.name}"):
            self._tabs[profile] = await Tab.start(
                self._browser, profile, Proxy(self._rules), self._settings.seconds
            )

    async def _launch(self) -> "Browser":
        from playwright.async_api import Error, async_playwright

        await self._close_all()  # whatever a failed start left
        playwright = await self._running.enter_async_context(async_playwright())
        is_root = os.name == "posix" and os.geteuid() == 0
        if self._settings.sandbox and is_root:
            log.warning("Chromium runs without its sandbox, which it cannot use as root.")
        try:
            return await playwright.chromium.launch(
                executable_path=self._program,
                args=_FLAGS,
                ignore_default_args=["--disable-popup-blocking"],
                chromium_sandbox=self._settings.sandbox and not is_root,
                env={name: os.environ[name] for name in _ENVIRONMENT if name in os.environ},
            )
        except Error as error:
            log.error("Chromium did not start: %s", error.message)
            raise ToolError(
                "Chromium did not start; see the log. In a container it may need [browser] sandbox = false."
            ) from None

    def _unused(self) -> list[Path]:
        """Longest idle first."""
        unused = (profile for profile, tab in self._tabs.items() if not tab.users)
        return sorted(unused, key=lambda profile: self._tabs[profile].last_used)

    async def _sweep(self) -> None:
        idle = self._settings.idle_seconds
        while True:
            await asyncio.sleep(min(idle / 10, _SWEEP_SECONDS))
            async with self._lock:
                for profile in self._unused():
                    tab = self._tabs[profile]
                    if tab.erased or time.monotonic() - tab.last_used >= idle:
                        await self._tabs.pop(profile).close()
                if not self._tabs:
                    await self._close_all()
                    self._sweeper = None
                    return

    async def _close_all(self) -> None:
        while self._tabs:
            await self._tabs.popitem()[1].close()
        browser, self._browser = self._browser, None
        if browser:
            with suppress(Exception):  # it may have crashed
                await browser.close()
        await self._running.aclose()
