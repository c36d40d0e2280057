"""Deciding cards by command, and the grants that cards give."""

import json
import time
from functools import partial
from typing import NamedTuple

from ...runner.approvals import drawing
from ...runner.contracts.channel import Person, Post
from ...runner.contracts.errors import CannotDo
from ...runner.contracts.text import clip
from ...runner.journal import Journal
from ...runner.journal.tasks import Card, Task
from ...runner.runtime import Runtime
from ...runner.store import Row, Tx
from .dispatch import Fields, Invocation, clock, listing

BATCH = 20  # conversations read in a transaction, so that replies are not held up


class OpenCard(NamedTuple):
    task: Task
    card: Card
    theirs: bool  # to decide


async def open_cards(rt: Runtime, person: Person, id: str | None = None) -> list[OpenCard]:
    """All that the person may see, those closest to expiry first."""
    query = "SELECT DISTINCT conversation FROM cards WHERE verdict IS NULL AND id = COALESCE(?, id)"
    conversations, found = [row[0] for row in await rt.store.read(query, id)], list[OpenCard]()
    for start in range(0, len(conversations), BATCH):
        found += await rt.store.transact(partial(_visible, rt, person, conversations[start : start + BATCH]))
    found = [each for each in found if id in (None, each.card.id)]
    return sorted(found, key=lambda each: (each.card.opened.expires, each.card.id))


def _visible(rt: Runtime, person: Person, conversations: list[str], tx: Tx) -> list[OpenCard]:
    """To their approvers as things stand now, and to an owner unless it is someone's own affair."""
    found = []
    for conversation in conversations:
        j = Journal(tx, conversation)
        for task, card in [(each, one) for each in j.state.open_tasks for one in each.open_cards]:
            terms = rt.decisions.terms_now(j, task, card)
            decides = person.id in rt.cards.approvers(task, terms, card.escalated)
            if decides or (rt.people.is_owner(person) and not (terms.personal and task.asked.private)):
                found.append(OpenCard(task, card, decides))
    return found


async def pending(use: Invocation) -> Post:
    id = use.id_and_rest()[0] if use.text else None
    found = await open_cards(use.rt, use.sender, id)
    rows: list[Fields] = [
        {
            "id": card.id,
            "kind": card.opened.kind,
            "tool": card.opened.tool,
            "args": card.opened.args,
            "text": card.opened.text,
            "person": task.person.id,
            "name": task.person.name,
            "task": task.root,
            "expires": use.when(card.opened.expires),
        }
        for task, card, _ in found
    ]
    if not id:
        return listing(rows, _waiting, "No card is waiting.")
    if not found:
        raise CannotDo("No such card is waiting for you.")
    task, card, _ = found[0]
    return Post(
        drawing.title(card),
        plain=True,
        verbatim=drawing.body(card),
        notes=drawing.small_print(task, card),
        task=task.root,
        data=tuple(rows),
    )


def _waiting(row: Fields) -> tuple[str, ...]:
    gist = json.dumps(row["args"], ensure_ascii=False) if row["args"] else row["text"]
    return (
        row["id"],
        f"{row['tool'] or row['kind']} {clip(gist, 80)}",
        f"for {row['name'] or row['person']}",
        f"expires {clock(row['expires'])}",
    )


async def _decide(use: Invocation, id: str, action: str, text: str) -> str:
    answer = str(await use.rt.decisions.decide(use.sender, id, action, text))
    return answer if use.rt.models else f"{answer} The task goes on when sayso next runs."


async def approve(use: Invocation) -> str:
    id, span = use.id_and_rest()
    if span.lower() not in ("", "task", "hour"):
        raise use.misuse()
    return await _decide(use, id, span.lower() or "approve", "")


async def deny(use: Invocation) -> str:
    id, reason = use.id_and_rest()
    return await _decide(use, id, "deny", reason)


async def edit(use: Invocation) -> str:
    id, arguments = use.id_and_rest()
    return await _decide(use, id, "edit", arguments)


async def answer(use: Invocation) -> str:
    id, text = use.id_and_rest()
    if not text:
        raise use.misuse()
    return await _decide(use, id, "answer", text)


async def ran(use: Invocation) -> str:
    return await _decide(use, use.id_and_rest()[0], "ran", "")


# An owner reaches every grant; anyone else, those that they gave or hold.
_REACHABLE = "(task IS NOT NULL OR expires > ?) AND (? = 1 OR ? IN (person, given_by))"


async def grants(use: Invocation) -> Post:
    rows = await use.rt.store.read(
        f"SELECT * FROM grants WHERE {_REACHABLE} ORDER BY id", time.time(), int(use.by_owner), use.sender.id
    )
    return listing(
        [
            {name: row[name] for name in ("id", "tool", "person", "conversation", "given_by")}
            | {"task": row["task"], "expires": row["expires"] and use.when(row["expires"])}
            for row in rows
        ],
        lambda row: (
            row["id"],
            f"{row['tool']} for {row['person']} in {row['conversation']}",
            f"until task {row['task']} ends" if row["task"] else f"until {clock(row['expires'])}",
            f"given by {row['given_by']}",
        ),
        "There are no grants.",
    )


async def revoke(use: Invocation) -> str:
    values = (time.time(), int(use.by_owner), use.sender.id, use.id_and_rest()[0])

    def run(tx: Tx) -> list[Row]:
        ended = tx.run(f"DELETE FROM grants WHERE {_REACHABLE} AND ? IN (id, 'all') RETURNING id", *values)
        if not ended:
            raise CannotDo("There is no such grant.")
        use.audit(tx)
        return ended

    ended = await use.rt.store.transact(run)
    return f"Revoked {', '.join(id for (id,) in ended)}."
