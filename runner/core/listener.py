"""Keeps one platform's adapter listening, with backoff, and knows whether it is."""

import asyncio
import logging
import time
from contextlib import suppress
from functools import partial

from ..contracts.channel import Channel, PlatformRefused
from ..delivery.courier import Courier
from ..runtime import Runtime
from ..store import StoreError, Tx
from .receiver import Commands, Receiver

log = logging.getLogger(__name__)

STABLE_AFTER = 60  # seconds connected, after which earlier tries are forgotten
FREE_TRIES = 3  # a restart or two should not have to wait


class Listener(Receiver):
    def __init__(self, rt: Runtime, channel: Channel, courier: Courier, commands: Commands | None) -> None:
        super().__init__(rt, channel, commands)
        self._courier = courier
        self.fault: str | None = "connecting"
        self.since = time.time()
        self._meeting: asyncio.Task[None] | None = None

    async def run(self) -> None:
        while True:
            await asyncio.sleep(await self._count_try())
            forget = asyncio.create_task(self._forget_tries())
            try:
                await self._channel.listen(self)
                self.disconnected("the connection closed")
            except Exception as error:
                self.disconnected(str(error) if isinstance(error, PlatformRefused) else repr(error))
                await asyncio.sleep(
                    self._rt.config.limits.reconnect_seconds if isinstance(error, PlatformRefused) else 1
                )
            finally:
                forget.cancel()
                if self._meeting:
                    self._meeting.cancel()
                self._meeting = None

    async def _count_try(self) -> float:
        """How long to wait first. The count is stored, so that a crash loop backs off too."""
        tries = FREE_TRIES
        with suppress(StoreError):
            tries = int(await self._rt.store.transact(lambda tx: tx.note("tries", self._channel.name)) or 0)
            await self._rt.store.transact(lambda tx: tx.set_note("tries", self._channel.name, str(tries + 1)))
        wait: float = 0 if tries < FREE_TRIES else 2 ** min(tries - FREE_TRIES, 20)
        if wait := min(wait, self._rt.config.limits.reconnect_seconds):
            log.warning("%s: %d short connections in a row; waiting %g s", self._channel.name, tries, wait)
        return wait

    async def _forget_tries(self) -> None:
        while self.fault or time.time() - self.since < STABLE_AFTER:
            await asyncio.sleep(STABLE_AFTER / 4)
        await self.forgive()

    async def forgive(self) -> None:
        with suppress(StoreError):
            await self._rt.store.transact(lambda tx: tx.set_note("tries", self._channel.name, None))

    def connected(self) -> None:
        if self.fault:
            log.info("%s is connected", self._channel.name)
            self.fault, self.since = None, time.time()
            self._meeting = self._meeting or asyncio.create_task(self._open_dms())
        self._courier.retry_now(self._channel.name)

    async def _open_dms(self) -> None:
        """A platform may not list DMs, so a first message sent during downtime is found only this way."""
        with suppress(StoreError):
            await self._rt.people.refresh()
        for person in self._rt.people.named_on(self._channel.name):
            with suppress(Exception):
                if not await self._rt.store.read(
                    "SELECT 1 FROM notes WHERE topic = 'met' AND key = ?", person
                ):
                    await self._channel.direct(person)
                    await self._rt.store.transact(partial(Tx.set_note, topic="met", key=person, value=""))

    def disconnected(self, reason: str) -> None:
        reason = self._rt.redact(reason)
        if reason != self.fault:
            log.warning("%s is down: %s", self._channel.name, reason)
        self.since = self.since if self.fault else time.time()
        self.fault = reason
