"""What is remembered, and which accounts share it."""

from dataclasses import replace

from ...runner.contracts.channel import Post
from ...runner.contracts.errors import CannotDo
from ...runner.contracts.text import counted
from .dispatch import Fields, Invocation, clock, listing
from .pages import Page

PAGE = 20


async def memory(use: Invocation) -> Post | str:
    facts, asker = use.runner.memory, (use.sender, use.place, use.private)
    match use.words:
        case []:
            return _page(use, await facts.visible(*asker), use.page.number)
        case [page] if page.isdecimal() and len(page) < 9 and int(page):
            return _page(use, await facts.visible(*asker), int(page))
        case ["forget", "all"]:
            return f"Forgot {counted(await facts.forget_all(*asker), 'fact')}."
        case ["forget", id]:
            await facts.forget(*asker, id.strip("`:"))
            return "Forgotten."
        case ["correct", id, _, *_]:
            new = await facts.correct(*asker, id.strip("`:"), use.text.split(maxsplit=2)[2])
            return f"Corrected. It is now fact {new}."
    raise use.misuse()


def _page(use: Invocation, rows: list[Fields], page: int | None) -> Post:
    own = {row["id"] for row in rows if row["own"]}
    data = tuple(
        {
            "id": row["id"],
            "text": row["text"],
            "for": row["scope"].split()[-1],
            "person": row["person"],
            "name": row["name"],
            "created": use.when(row["created"]),
            "expires": row["expires"] and use.when(row["expires"]),
            "outside": row["outside"],
        }
        for row in rows
    )

    def line(fact: Fields) -> tuple[str, ...]:
        return (
            fact["id"],
            fact["text"],
            "" if fact["id"] in own else f"for {fact['for']}",
            f"from {fact['name'] or fact['person']}, {clock(fact['created'])}",
            fact["expires"] and f"until {clock(fact['expires'])}",
            fact["outside"] and f"after reading {', '.join(fact['outside'])}",
        )

    return replace(listing(data, line, "Nothing is remembered here."), page=Page(page, PAGE))


async def link(use: Invocation) -> str:
    links, account = use.runner.memory.links, use.sender.id
    if not use.private:
        await links.withdraw(use.text)  # others may have seen it
        raise CannotDo("Use link in a direct message. A code that was sent in a group no longer works.")
    if use.words == ["remove"]:
        if await links.remove(account):
            return "Unlinked. Each account keeps its own facts."
        return "No code has linked this account."
    if use.text:
        other = await links.accept(account, use.text)
        return (
            f"This account now shares its memory with {other}. If that is not you: {use.spelt('link remove')}"
        )
    code, others = await links.offer(account), await links.others(account)
    return (
        f"Within {links.CODE_MINUTES} minutes, use this command in our DM on the other platform:"
        f"\nlink {code}\nWhoever uses it can read your facts and earlier DMs, so give it to nobody."
        + (f"\nLinked already: {', '.join(others)}" if others else "")
    )
