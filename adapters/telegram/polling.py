"""Polls for updates, and confirms each to Telegram only once it has been dealt with."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence

from telegram import Bot, Update

from ...runner.contracts.retrying import retried
from .. import Inbox
from ..absence import Absence
from . import pieces
from .api import BadToken, outcomes
from .saved import Upgrades

POLL_SECONDS = 25
PIECE_SECONDS = 1.0  # asked the same again within 0.5 s, Telegram gives only the first update
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0
_WANTED = (Update.MESSAGE, Update.CALLBACK_QUERY, Update.MESSAGE_REACTION)

Handler = Callable[[Sequence[Update]], Awaitable[None]]  # takes one update, or all the pieces of a message


class Poller:
    def __init__(self, bot: Bot, inbox: Inbox, upgrades: Upgrades, absence: Absence, handle: Handler) -> None:
        self._bot = bot
        self._inbox = inbox
        self._upgrades = upgrades
        self._absence = absence
        self._handle = handle
        self._handled: set[int] = set()  # but not yet confirmed
        self._awaited: set[int] = set()  # held back at the last poll, in case a further piece follows
        self._offset: int | None = None
        self._online = False

    async def run(self) -> None:
        """Returns only by raising."""
        while True:
            await retried(self._poll, Exception, first=_FIRST_PAUSE, longest=_LONGEST_PAUSE, tell=self._lost)

    async def _poll(self) -> None:
        with outcomes():
            wait = POLL_SECONDS if self._online else 0
            updates = await self._bot.get_updates(self._offset, timeout=wait, allowed_updates=_WANTED)
        if not self._online:
            self._online = True
            self._inbox.connected()
        await self._absence.end()
        await self._deliver(updates)
        # No offset outlasts a quiet spell or an outage, after which Telegram may number afresh.
        self._offset = updates[-1].update_id + 1 if updates else None
        self._awaited = {update.update_id for update in updates} - self._handled
        if self._awaited:  # they stay unconfirmed, so a crash cannot lose them
            self._offset = min(self._awaited)
            await asyncio.sleep(PIECE_SECONDS)

    def _lost(self, error: BaseException) -> None:
        if isinstance(error, BadToken):  # no further try can help
            raise error
        self._inbox.disconnected(str(error) or type(error).__name__)
        self._offset, self._online, self._awaited = None, False, set()

    async def _deliver(self, updates: Sequence[Update]) -> None:
        """Chats go side by side, each in order, and one that fails stops only itself."""
        self._handled = {id for id in self._handled if updates and id >= updates[0].update_id}
        chats = defaultdict(list)
        for update in updates:
            if update.update_id not in self._handled:
                await self._upgrades.notice(update.message)
                chat = update.effective_chat
                chats[self._upgrades.first(str(chat.id)) if chat else ""].append(update)
        errors = await asyncio.gather(*map(self._deliver_in_order, chats.values()), return_exceptions=True)
        for error in filter(None, errors):
            raise error

    async def _deliver_in_order(self, updates: list[Update]) -> None:
        failure = None
        for group in pieces.gathered(updates):
            if pieces.may_go_on(group[-1].message) and group[-1].update_id not in self._awaited:
                break
            # Behind a message that could not be stored, /status must still be answered.
            if failure and not (group[0].message and (group[0].message.text or "").startswith("/")):
                continue
            try:
                await self._handle(group)
                self._handled.update(update.update_id for update in group)
            except Exception as error:
                failure = failure or error
        if failure:
            raise failure
