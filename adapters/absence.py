"""Tells the owners when the bot was away for longer than a platform's messages can be caught up."""

import logging
import time

from . import Inbox

log = logging.getLogger(__name__)

KEY = "last-online"
NOTED_EVERY_SECONDS = 3_600


class Absence:
    def __init__(self, inbox: Inbox, saved: dict[str, str], longest_seconds: float, warning: str) -> None:
        self._inbox, self._longest, self._warning = inbox, longest_seconds, warning
        self._noted = float(saved.get(KEY, 0))

    async def end(self) -> None:
        """Call whenever the bot is known to be receiving. A failure is left to the next call."""
        now = time.time()
        if now - self._noted < NOTED_EVERY_SECONDS:
            return
        try:
            if self._noted and now - self._noted > self._longest:
                await self._inbox.warn(self._warning)
            await self._inbox.save(KEY, str(now))
            self._noted = now
        except Exception as error:
            log.warning("Could not note the time online: %r", error)
