"""One Chromium, and in it a tab with its own profile for each workspace that is browsing."""

import asyncio
import logging
import os
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...runner.tool import ToolError
from ..web.addresses import AddressRules
from .proxy import Proxy
from .settings import BrowserSettings
from .tab import NO_PAGE, Tab, explained
from .view import View

if TYPE_CHECKING:
    from playwright.async_api import Browser

log = logging.getLogger(__name__)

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
        self._tabs: dict[Path, Tab] = {}  # by the workspace's sidecar
        self._lock = asyncio.Lock()  # held to open or close a tab, or Chromium
        self._browser: Browser | None = None
        self._running = AsyncExitStack()
        self._sweeper: asyncio.Task[None] | None = None

    def view(self, sidecar: Path) -> View | None:
        tab = self._tabs.get(sidecar)
        return tab.view if tab else None

    @asynccontextmanager
    async def use(self, sidecar: Path, create: bool = False) -> AsyncIterator[Tab]:
        """A workspace's tab, for one call at a time."""
        async with self._lock:
            if self._browser and not self._browser.is_connected():
                await self._close_all()
            if sidecar not in self._tabs:
                if not create:
                    raise ToolError(NO_PAGE)
                await self._add(sidecar)
            tab = self._tabs[sidecar]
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

    async def _add(self, sidecar: Path) -> None:
        if len(self._tabs) >= self._settings.max_open:
            if not (unused := self._unused()):
                raise ToolError("The browser is busy with other conversations. Try again shortly.")
            await self._tabs.pop(unused[0]).close()
        if not self._sweeper:
            self._sweeper = asyncio.create_task(self._sweep())
        self._browser = self._browser or await self._launch()
        with explained(f"The browser could not load its profile, {Tab.PROFILE}"):
            self._tabs[sidecar] = await Tab.start(
                self._browser, sidecar, Proxy(self._rules), self._settings.seconds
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
        unused = (sidecar for sidecar, tab in self._tabs.items() if not tab.users)
        return sorted(unused, key=lambda sidecar: self._tabs[sidecar].last_used)

    async def _sweep(self) -> None:
        idle = self._settings.idle_seconds
        while True:
            await asyncio.sleep(idle / 10)
            async with self._lock:
                for sidecar in self._unused():
                    if time.monotonic() - self._tabs[sidecar].last_used >= idle:
                        await self._tabs.pop(sidecar).close()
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
