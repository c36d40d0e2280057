"""Tasks and cards as the journal has them, for programs."""

from dataclasses import dataclass
from pathlib import Path

from ..approvals import budget
from ..approvals.people import TERMINAL
from ..contracts.errors import SetupError
from ..journal import audit, family, replay
from ..journal.tasks import Card, Task
from ..store import Store, Tx
from ..store.home import DATABASE, open_store
from ..store.queries import records as sql


@dataclass(frozen=True)
class Records:
    store: Store

    async def card(self, id: str) -> Card:
        return await self.store.transact(lambda tx: replay(tx, tx.value(sql.TASK_OF_CARD, id)).card(id))

    async def family(self, task: str) -> list[Task]:
        """The task, and then all that it delegated to."""
        return await self.store.transact(lambda tx: family(tx, task))

    async def with_cost(self, task: str) -> tuple[Task, float]:
        return await self.store.transact(lambda tx: (replay(tx, task), budget.task_cost(tx, task)))


@dataclass(frozen=True)
class PastTask:
    family: list[Task]
    later_messages: list[str]  # which joined it while it ran
    long_results: dict[str, str | None]  # by call, where the journal holds only a part
    disliked: bool


async def past_task(home: Path, url: str | None, id: str) -> PastTask:
    """A task to make a case of. It takes no lock on the home, so the bot may be running."""
    if not url and not (home / DATABASE).is_file():
        raise SetupError(f"There are no tasks yet in {home}.")
    async with open_store(home, url) as store:
        return await store.transact(lambda tx: _past_task(tx, id))


def _past_task(tx: Tx, id: str) -> PastTask:
    if not (row := tx.one(sql.TASK, id)):
        raise SetupError(f"There is no task {id}. `sayso tasks` lists them.")
    task = (tasks := family(tx, id))[0]
    if not task.ended:
        raise SetupError(
            f"Task {id} joined {task.joined}: use that." if task.joined else f"Task {id} is not over."
        )
    if not task.asked.text:
        raise SetupError(f"Task {id} has no text: it was erased, or was only an attachment.")
    if row["private"] and row["person"] != TERMINAL:
        audit.record(tx, TERMINAL, "eval", f"made a case of task {id}, private to {row['person']}")
    joined = tx.run(sql.JOINED, str(task.place), f'%"into":"{id}"%')
    results = {action.id: tx.value(sql.WHOLE_RESULT, action.id) for each in tasks for action in each.actions}
    return PastTask(tasks, [replay(tx, each).asked.text for (each,) in joined], results, row["accepted"] == 0)
