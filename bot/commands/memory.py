"""What is remembered, and which accounts share it."""

import json
from dataclasses import replace

from ...runner import memory as facts
from ...runner.contracts.channel import Post
from ...runner.contracts.errors import CannotDo
from ...runner.contracts.text import counted
from ...runner.memory import LONGEST_FACT, links, scopes
from ...runner.memory.scopes import EVERYONE, Scope
from ...runner.store import Row, Tx, marks
from .dispatch import Fields, Invocation, clock, listing
from .pages import Page

PAGE = 20


async def memory(use: Invocation) -> Post | str:
    rt = use.rt
    scope = await scopes.of_place(rt, use.sender.id, use.place, use.private)
    match use.words:
        case []:
            return await _page(use, scope, use.page.number)
        case [page] if page.isdecimal() and len(page) < 9 and int(page):
            return await _page(use, scope, int(page))
        case ["forget", "all"]:
            given = await rt.store.transact(lambda tx: _given(tx, scope))
            await _forget(use, given)
            return f"Forgot {counted(len(given), 'fact')}."
        case ["forget", id]:
            await _forget(use, [await rt.store.transact(lambda tx: _changeable(use, tx, scope, id))])
            return "Forgotten."
        case ["correct", id, _, *_]:
            return await _correct(use, scope, id)
    raise use.misuse()


async def _page(use: Invocation, scope: Scope, page: int | None) -> Post:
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


def _changeable(use: Invocation, tx: Tx, scope: Scope, id: str) -> Row:
    id = id.strip("`:")
    own = tx.one("SELECT * FROM facts WHERE id = ? AND scope != ?", id, EVERYONE)
    if own and own["person"] in scope.accounts:
        return own
    if fact := facts.changeable(use.rt, tx, scope, use.sender, id):
        return fact
    raise CannotDo("There is no such fact that you can change here.")


async def _forget(use: Invocation, rows: list[Row]) -> None:
    copies = await facts.forgetting(use.rt.store, rows)

    def run(tx: Tx) -> None:
        copies.finish(tx)
        facts.delete(tx, [row["id"] for row in rows])

    await use.rt.store.transact(run)


async def _correct(use: Invocation, scope: Scope, id: str) -> str:
    store, text = use.rt.store, use.text.split(maxsplit=2)[2]
    stale = await store.transact(lambda tx: _changeable(use, tx, scope, id))
    if len(text) > LONGEST_FACT:
        raise CannotDo(f"A fact takes at most {LONGEST_FACT} characters.")
    copies = await facts.forgetting(store, [stale], instead=text)
    where = scope.saves_to if stale["scope"] in scope.own else stale["scope"]

    def run(tx: Tx) -> str:
        _changeable(use, tx, scope, id)  # someone else may have come first
        copies.finish(tx)
        new = facts.save(use.rt, tx, where, use.sender, text, expires=stale["expires"])
        facts.supersede(tx, [stale], new)
        return new

    return f"Corrected. It is now fact {await store.transact(run)}."


def _given(tx: Tx, scope: Scope) -> list[Row]:
    """What the sender gave: from a DM wherever they said it, and from a channel only there."""
    said = scope.accounts or (scope.person,)
    rows = tx.run(f"SELECT * FROM facts WHERE person IN ({marks(said)}) AND scope != ?", *said, EVERYONE)
    return [row for row in rows if scope.accounts or row["scope"] == scope.saves_to]


async def link(use: Invocation) -> str:
    rt, account = use.rt, use.sender.id
    if not use.private:
        await rt.store.transact(lambda tx: links.spend(tx, use.text))  # others may have seen it
        raise CannotDo("Use link in a direct message. A code that was sent in a group no longer works.")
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
