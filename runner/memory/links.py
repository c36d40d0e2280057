"""Accounts that share personal memory: by `[people]`, or by a one-time code, which gives no rights."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import ClassVar

from ..approvals.people import People
from ..contracts.channel import Post
from ..contracts.errors import CannotDo
from ..delivery import outbox
from ..store import Store, Tx
from ..store.queries import memory as sql


@dataclass(frozen=True)
class Links:
    CODE_MINUTES: ClassVar = 10
    _store: Store
    _people: People

    async def others(self, account: str) -> list[str]:
        """All that are linked to this one, by either means."""
        await self._people.refresh()
        return sorted(self._people.accounts_of(account) - {account})

    async def offer(self, account: str) -> str:
        """A code that replaces any earlier one. It has 80 bits, so tries need no limit."""
        code, now = "-".join(secrets.token_hex(2) for _ in range(5)), time.time()

        def run(tx: Tx) -> None:
            tx.run(sql.DELETE_OLD_CODES, account, now)
            tx.insert(
                "link_codes", digest=_digest(code), account=account, expires=now + self.CODE_MINUTES * 60
            )

        await self._store.transact(run)
        return code

    async def withdraw(self, code: str) -> None:
        await self._store.transact(lambda tx: tx.run(sql.SPEND_CODE, _digest(code)))

    async def accept(self, account: str, code: str) -> str:
        """Link an account to the one that made the code, which is told and returned."""

        def run(tx: Tx) -> str:
            offer = tx.one(sql.SPEND_CODE, _digest(code))
            if not offer or offer["expires"] <= time.time():
                raise CannotDo("That code is wrong, used or out of date. Get a new one with link.")
            maker: str = offer["account"]
            if maker.partition(":")[0] == account.partition(":")[0]:
                raise CannotDo(
                    "A code links accounts on different platforms. Send it to me on the other one."
                )
            circle = secrets.token_hex(8)
            for each in (maker, account):
                tx.run(sql.ADD_LINK, each, circle)
                tx.run(sql.MOVE_CIRCLE, each, circle)
            self._people.changed(tx)
            notice = f"{account} now shares your memory. If that is not you, use my command: link remove"
            outbox.send(tx, outbox.direct(maker), Post(notice, plain=True))
            return maker

        return await self._store.transact(run)

    async def remove(self, account: str) -> bool:
        return await self._store.transact(lambda tx: remove(self._people, tx, account))


def remove(people: People, tx: Tx, account: str) -> bool:
    """Dissolve the account's whole circle, so that a wrong link is surely gone. Each keeps its own facts."""
    tx.run(sql.DELETE_OLD_CODES, account, time.time())
    people.changed(tx)
    return bool(tx.run(sql.DELETE_CIRCLE, account))


def _digest(code: str) -> str:
    return hashlib.sha256("".join(filter(str.isalnum, code.lower())).encode()).hexdigest()
