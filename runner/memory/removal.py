"""Cuts removed words out of the tasks that they reached. Erasure, forgetting and retention all do it here.

The copies go before their source, so that after a crash it can be done again from the start.
"""

import time
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Self

from ..approvals import drawing, endings
from ..contracts.channel import Post
from ..journal import Journal, replay, sources
from ..journal.events import Compacted
from ..journal.tasks import Task
from ..store import Row, Store, Tx
from ..store.queries import removal as sql
from ..store.queries.journal import EVENTS_OF_TASK, OPEN, STATUS_OF, TASK
from . import cutting, passages, search, unsourced
from .cutting import WITHDRAWN, Cutter, quotes
from .reach import Reach, batches
from .telltales import Telltales, Test


class Removal:
    """Fill in `reach` and `telltales`, then `sweep` and `finish`.

    A reached task loses the lines that hold a telltale, but none that a person typed.
    """

    def __init__(self, store: Store, reach: Reach, began: float, were_open: set[str]) -> None:
        self.store, self.reach, self.telltales = store, reach, Telltales()
        self.going = set[str]()  # tasks that the caller erases whole
        self.origins = set[str]()  # tasks whose own message is cut too
        self.changed = set[str]()
        # Erasure must also hold where a model has put the words differently, or is about to act on them.
        self.thorough = False
        self._wiped = set[str]()
        self._wiped_since: dict[str, float] = {}  # by conversation
        self._touched = set[str]()  # conversations
        self._began, self._were_open = began, were_open

    @classmethod
    async def begin(cls, store: Store, windows: bool = True) -> Self:
        await unsourced.catch_up(store)
        began = time.time()
        were_open = {id for (id,) in await store.read(sql.OPEN_TASKS)}
        return cls(store, Reach(store, windows), began, were_open)

    def wipe(self, tasks: Iterable[Row]) -> None:
        """These lose each line that their person did not type, and so do the summaries that follow them."""
        for task in tasks:
            self._wiped.add(task["id"])
            since = self._wiped_since.get(task["conversation"], task["created"])
            self._wiped_since[task["conversation"]] = min(since, task["created"])

    async def sweep(self) -> None:
        """Deal with what is over, a few tasks at a time."""
        tasks, later = self.reach.tasks, self.going | self._were_open
        for some in batches(task for id, task in tasks.items() if id not in later):
            await self.store.transact(partial(self._cut_tasks, tasks=some))
        for some in batches(_one_of_each_conversation(tasks.values())):
            await self.store.transact(partial(self._cut_summaries, tasks=some))

    def finish(self, tx: Tx) -> None:
        """Deal with what was open, or has come since. Remove the source in this same transaction."""
        tasks = self._recent(tx)
        self._cut_tasks(tx, tasks)
        self._cut_summaries(tx, _one_of_each_conversation(tasks))
        for row in tasks:
            if row["status"] in OPEN and row["conversation"] in self._touched:
                task = replay(tx, row["id"])
                if task.awaiting_reply and task.prompted:
                    sources.outdate(tx, f"charge {task.prompted.charge}")
        cutting.refused_posts(tx, self.test_of)
        self._empty_damaged_rows(tx)
        if self.changed:
            search.purge(tx, "passages")

    def test_of(self, room: str, post: Post) -> Test | None:
        """For a post that may hold the words. A card's copy is judged as where it was asked."""
        if task := self.reach.tasks.get(post.task):
            return self.telltales.test(task["room"])
        listing = post.data and not post.task  # a command may list anything
        return self.telltales.test(room) if listing else None

    def _empty_damaged_rows(self, tx: Tx) -> None:
        """What cannot be read cannot be cut, so one that repeats the words is emptied whole."""
        rooms = {task["conversation"]: task["room"] for task in self.reach.tasks.values()}
        for id, conversation, stored in tx.run(sql.DAMAGED_ROWS):
            if conversation in rooms and self.telltales.test(rooms[conversation])(stored):
                tx.run(sql.EMPTY_DAMAGED_ROW, id)

    def _recent(self, tx: Tx) -> list[Row]:
        """Those that the words may have reached by now, oldest first."""
        since = {id for (id,) in tx.run(sql.TASKS_SINCE, self._began)}
        rows: list[Row] = [tx.one(TASK, id) for id in (self._were_open | since) - self.going]
        reached = self.reach.tasks
        conversations = {task["conversation"] for task in reached.values()}
        rows.sort(key=lambda task: task["created"])
        for task in rows:
            id, conversation, parent = task["id"], task["conversation"], task["parent"]
            shown = {source for (source,) in tx.run(sql.SOURCES_OF, id)}
            new = id in since
            if (new and conversation in conversations) or parent in reached or shown & self.reach.sources:
                reached[id] = task
                conversations.add(conversation)
                if (new and conversation in self._wiped_since) or parent in self._wiped:
                    self.wipe([task])
        return [task for task in rows if task["id"] in reached]

    def _cut_tasks(self, tx: Tx, tasks: Sequence[Row]) -> None:
        for row in tasks:
            id, conversation, repeats = row["id"], row["conversation"], self.telltales.test(row["room"])
            is_open = tx.value(STATUS_OF, id) in OPEN
            if is_open and self.thorough:
                j = Journal(tx, conversation)
                _withdraw(j, j.state.tasks[id], repeats)
            elif is_open and any(quotes(action.args, repeats) for action in replay(tx, id).unfinished):
                passages.hide(tx, [id])  # the call goes ahead, and its answer may well repeat it

            numbered = cutting.numbered(tx, EVENTS_OF_TASK, id)
            events = [event for _, event in numbered]
            prose = cutting.untyped(events) if id in self._wiped else repeats
            # An open task still needs its brief, and the exact arguments of its calls.
            calls = prose if not is_open else repeats if self.thorough else _nothing
            cutter = Cutter(
                repeats, prose, calls, id in self.origins and not is_open, cutting.answered(events)
            )
            named = self.telltales.name_test(row["room"])
            names = set(
                filter(named, {name for event in events for name in getattr(event, "untrusted_from", ())})
            )
            cuts = {
                seq: after
                for seq, event in numbered
                if (after := cutter(cutting.without_names(event, names))) != event
            }
            for seq, event in cuts.items():
                cutting.rewrite(tx, conversation, seq, event)
            cutting.results(tx, id, prose, named)
            if cuts:
                self.changed.add(id)
                self._touched.add(conversation)
                passages.index_again(tx, id)

    def _cut_summaries(self, tx: Tx, tasks: Iterable[Row]) -> None:
        for task in tasks:
            conversation, repeats = task["conversation"], self.telltales.test(task["room"])
            named, since = self.telltales.name_test(task["room"]), self._wiped_since.get(conversation)
            for seq, event in cutting.numbered(tx, sql.SUMMARIES, conversation):
                assert isinstance(event, Compacted)
                bare = cutting.without_names(event, set(filter(named, event.untrusted_from)))
                after = Cutter(repeats, repeats, repeats)(bare)
                if since and event.at >= since:
                    after = Compacted(at=event.at, afresh=event.afresh)
                if after != event:
                    cutting.rewrite(tx, conversation, seq, after)
                    self._touched.add(conversation)
            if since or conversation in self._touched:
                self._touched.add(conversation)
                cutting.refresh(tx, conversation)


def _one_of_each_conversation(tasks: Iterable[Row]) -> Iterable[Row]:
    return {task["conversation"]: task for task in tasks}.values()


def _nothing(line: str) -> bool:
    return False


def _withdraw(j: Journal, task: Task, repeats: Test) -> None:
    """A say-so covers exactly the stored arguments, so a call that is cut must not run."""
    quoting = {action.id for action in task.unfinished if quotes(action.args, repeats)}
    for card in task.open_cards:
        opened = card.opened
        shown = [opened.text, *opened.choices] if opened.kind != "budget" else []
        if opened.call in quoting or quotes(shown, repeats):
            drawing.close(j, task, card, "closed", text="it quoted erased words")
            quoting.add(opened.call)
    skipping = False  # the calls behind one may depend on it
    for action in task.unfinished:
        if action.running and action.id in quoting:
            sources.outdate(j.tx, action.id)
        elif not action.running and not action.children and (skipping or action.id in quoting):
            skipping = True
            endings.finish(j, task, action, "skipped", WITHDRAWN)
            j.tx.wake(j.state.conversation)
