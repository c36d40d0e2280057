"""What is remembered, and which accounts share it."""

import json
from dataclasses import replace

from ...runner import memory as facts
from ...runner.channel import Post
from ...runner.errors import Declined
from ...runner.memory import LONGEST_FACT, links, scopes
from ...runner.memory.scopes import EVERYONE, Scope
from ...runner.store import Row, Tx, marks
from ...runner.text import counted
from .dispatch import Fields, Use, clock, listing
from .pages import Page

PAGE = 20


async def memory(use: Use) -> Post | str:
    rt = use.rt
    scope = await scopes.of_place(rt, use.sender.id, use.place, use.private)
    match use.words:
        case []:
            return await _page(use, scope, use.page.number)
        case [page] if page.isdecimal() and len(page) < 9 and int(page):
            return await _page(use, scope, int(page))
        case ["forget", "all"]:
            count = await rt.store.transact(lambda tx: _forget_all(tx, scope))
            return f"Forgot {counted(count, 'fact')}. {use.spelt('new')} clears this conversation too."
        case ["forget", id]:
            await rt.store.transact(lambda tx: facts.delete(tx, [_changeable(use, tx, scope, id)["id"]]))
            return f"Forgotten. If it came up in this conversation, {use.spelt('new')} clears that too."
        case ["correct", id, _, *_]:
            return await rt.store.transact(lambda tx: _correct(use, tx, scope, id))
    raise use.misuse()


async def _page(use: Use, scope: Scope, page: int | None) -> Post:
    """A DM also shows what its person has said in channels."""
    said = scope.accounts or ("",)
    rows = await use.rt.store.read(
        f"SELECT * FROM facts WHERE scope IN ({marks(scope.readable)}) OR person IN ({marks(said)})"
        " ORDER BY number DESC",
        *(*scope.readable, *said),
    )
    data = tuple(
        {
            "id": row["id"],
            "text": row["text"],
            "for": row["scope"].split()[-1],
            "person": row["person"],
            "name": row["name"],
            "created": use.when(row["created"]),
            "expires": row["expires"] and use.when(row["expires"]),
            "outside": json.loads(row["outside"]),
        }
        for row in facts.current(rows)
    )

    def line(fact: Fields) -> tuple[str, ...]:
        return (
            fact["id"],
            fact["text"],
            "" if fact["for"] in (*scope.accounts, scope.room) else f"for {fact['for']}",
            f"from {fact['name'] or fact['person']}, {clock(fact['created'])}",
            fact["expires"] and f"until {clock(fact['expires'])}",
            fact["outside"] and f"after reading {', '.join(fact['outside'])}",
        )

    return replace(listing(data, line, "Nothing is remembered here."), page=Page(page, PAGE))


def _changeable(use: Use, tx: Tx, scope: Scope, id: str) -> Row:
    id = id.strip("`:")
    own = tx.one("SELECT * FROM facts WHERE id = ? AND scope != ?", id, EVERYONE)
    if own and own["person"] in scope.accounts:
        return own
    if fact := facts.changeable(use.rt, tx, scope, use.sender, id):
        return fact
    raise Declined("There is no such fact that you can change here.")


def _correct(use: Use, tx: Tx, scope: Scope, id: str) -> str:
    stale, text = _changeable(use, tx, scope, id), use.text.split(maxsplit=2)[2]
    if len(text) > LONGEST_FACT:
        raise Declined(f"A fact takes at most {LONGEST_FACT} characters.")
    facts.delete(tx, [stale["id"]])
    where = scope.saves_to if stale["scope"] in scope.own else stale["scope"]
    id = facts.save(use.rt, tx, where, use.sender, text, expires=stale["expires"])
    return f"Corrected. It is now fact {id}."


def _forget_all(tx: Tx, scope: Scope) -> int:
    """What the sender gave: from a DM wherever they said it, and from a channel only there."""
    said = scope.accounts or (scope.person,)
    rows = tx.run(
        f"SELECT id, scope FROM facts WHERE person IN ({marks(said)}) AND scope != ?", *said, EVERYONE
    )
    ids = [id for id, where in rows if scope.accounts or where == scope.saves_to]
    facts.delete(tx, ids)
    return len(ids)


async def link(use: Use) -> str:
    rt, account = use.rt, use.sender.id
    if not use.private:
        await rt.store.transact(lambda tx: links.spend(tx, use.text))  # others may have seen it
        raise Declined("Use link in a direct message. A code that was sent in a group no longer works.")
    if use.words == ["remove"]:
        removed = await rt.store.transact(lambda tx: links.remove(rt, tx, account))
        return (
            "Unlinked. Each account keeps its own facts." if removed else "No code has linked this account."
        )
    if use.text:
        other = await rt.store.transact(lambda tx: links.accept(rt, tx, account, use.text))
        return (
            f"This account now shares its memory with {other}. If that is not you: {use.spelt('link remove')}"
        )
    code = await rt.store.transact(lambda tx: links.offer(tx, account))
    others = [other for other in await links.accounts(rt, account) if other != account]
    return (
        f"Within {links.CODE_SECONDS // 60} minutes, use this command in our DM on the other platform:"
        f"\nlink {code}\nWhoever uses it can read your facts and earlier DMs, so give it to nobody."
        + (f"\nLinked already: {', '.join(others)}" if others else "")
    )
