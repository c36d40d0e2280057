"""A say-so given ahead: one tool, for one requester in one conversation, for a task or an hour."""

import time

from ..contracts.channel import Person
from ..journal import Journal
from ..journal.events import Terms
from ..journal.tasks import Task
from ..store.queries import grants as sql
from .people import People

HOUR = 3_600


def give(j: Journal, task: Task, tool: str, span: str, by: Person) -> None:
    j.tx.insert(
        "grants",
        id=j.tx.new_id("grants"),
        tool=tool,
        person=task.person.id,
        conversation=j.state.conversation,
        task=task.id if span == "task" else None,
        expires=time.time() + HOUR if span == "hour" else None,
        given_by=by.id,
        after_outside=int(bool(task.untrusted_from)),
    )


def covering(j: Journal, people: People, task: Task, tool: str, terms: Terms) -> str | None:
    """A grant that covers this call, from someone who could still approve it."""
    whose = j.state.conversation, task.person.id
    rows = j.tx.run(sql.COVERING, *whose, tool, task.id, time.time(), int(bool(task.untrusted_from)))
    return next((id for id, giver in rows if giver in people.expand(terms.approvers)), None)
