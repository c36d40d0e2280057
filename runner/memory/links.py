"""Accounts that share personal memory: by `[people]`, or by a one-time code, which gives no rights."""

import hashlib
import secrets
import time

from ..contracts.channel import Post
from ..contracts.errors import CannotDo
from ..delivery import outbox
from ..runtime import Runtime
from ..store import Tx

CODE_SECONDS = 600


async def accounts(rt: Runtime, account: str) -> list[str]:
    """This one, and all that are linked to it by either means."""
    await rt.people.refresh()
    return sorted(rt.people.accounts_of(account))


def offer(tx: Tx, account: str) -> str:
    """A code that replaces any earlier one. It has 80 bits, so tries need no limit."""
    code, now = "-".join(secrets.token_hex(2) for _ in range(5)), time.time()
    tx.run("DELETE FROM link_codes WHERE account = ? OR expires <= ?", account, now)
    tx.insert("link_codes", digest=_digest(code), account=account, expires=now + CODE_SECONDS)
    return code


def spend(tx: Tx, code: str) -> str | None:
    """Use a code up. Returns the account that made it, if it was still good."""
    row = tx.one("DELETE FROM link_codes WHERE digest = ? RETURNING account, expires", _digest(code))
    return row["account"] if row and row["expires"] > time.time() else None


def accept(rt: Runtime, tx: Tx, account: str, code: str) -> str:
    """Link an account to the one that made the code, which is told and returned."""
    maker = spend(tx, code)
    if not maker:
        raise CannotDo("That code is wrong, used or out of date. Get a new one with link.")
    if maker.partition(":")[0] == account.partition(":")[0]:
        raise CannotDo("A code links accounts on different platforms. Send it to me on the other one.")
    circle = secrets.token_hex(8)
    for each in (maker, account):
        tx.run("INSERT INTO links VALUES (?, ?) ON CONFLICT DO NOTHING", each, circle)
        tx.run(
            "UPDATE links SET circle = ? WHERE circle = (SELECT circle FROM links WHERE account = ?)",
            *(circle, each),
        )
    rt.people.changed(tx)
    notice = f"{account} now shares your memory. If that is not you, use my command: link remove"
    outbox.send(tx, outbox.direct(maker), Post(notice, plain=True))
    return maker


def remove(rt: Runtime, tx: Tx, account: str) -> bool:
    """Dissolve the account's whole circle, so that a wrong link is surely gone. Each keeps its own facts."""
    tx.run("DELETE FROM link_codes WHERE account = ?", account)
    rt.people.changed(tx)
    circle = "(SELECT circle FROM links WHERE account = ?)"
    return bool(tx.run(f"DELETE FROM links WHERE circle = {circle} RETURNING 1", account))


def _digest(code: str) -> str:
    return hashlib.sha256("".join(filter(str.isalnum, code.lower())).encode()).hexdigest()
