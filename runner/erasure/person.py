"""Erases what one person said, and every copy of it."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .. import damage
from ..approvals import drawing
from ..contracts.channel import Person, Place, Post
from ..contracts.errors import CannotDo
from ..delivery import outbox
from ..journal import Journal
from ..journal.tasks import IS_OPEN
from ..memory import facts, links
from ..memory.cutting import unnamed_json
from ..memory.reach import batches
from ..runtime import Runtime
from ..schedules import stored as schedules
from ..store import Tx
from . import disk, scrub
from .survey import Survey

WAIT_FOR_CALLS = 5  # seconds, for stopped calls to clean up


@dataclass(frozen=True)
class Losses:
    """What goes besides the person's own tasks, memories, schedules and DM."""

    tasks: int  # of other people, whose answers had the words before them
    facts: int
    schedules: int
    files: list[str]


@dataclass(frozen=True)
class Erased:
    tasks: int
    losses: Losses
    left: list[Path]  # files and folders that may still hold some of it


async def foresee(rt: Runtime, person: str) -> Losses:
    await damage.sweep(rt)
    survey = await Survey.take(rt, person)
    files = [path for traces in survey.traces.values() for path in await asyncio.to_thread(traces.find)]
    return _losses(survey, survey.removal.reach.tasks, files)


async def erase_person(rt: Runtime, by: Person, person: str) -> Erased:
    """The copies go first, so it can be run again to finish after a crash."""
    await damage.erase(rt)
    await _wait_for(rt, await rt.store.transact(lambda tx: _stop(rt, tx, by, person)))
    survey = await Survey.take(rt, person)
    if survey.unfinished:
        await _wait_for(rt, [deed.task for deed in survey.unfinished])
        survey = await Survey.take(rt, person)
    if survey.unfinished:
        raise CannotDo(
            f"I have stopped their tasks, but erased nothing yet: task {survey.unfinished[0].task} of "
            "someone else is still working with their words. Stop it or let it finish, then erase again."
        )

    files = list[str]()
    for traces in survey.traces.values():
        try:
            files += await asyncio.to_thread(traces.clear)
        except (OSError, ValueError) as error:
            # Going on would lose the words by which the rest of them is found.
            raise CannotDo(
                f"I could not finish erasing, because the files in {traces.workspace} cannot be changed "
                f"({error}). Put that right, then erase again."
            ) from None
    removal = survey.removal
    await removal.sweep()
    await rt.store.transact(partial(_copies, survey))

    count = 0
    rows = await rt.store.read(
        "SELECT id FROM tasks WHERE person = ? AND erased = 0 ORDER BY created", person
    )
    for some in batches(id for (id,) in rows):
        count += await rt.store.transact(partial(scrub.tasks, ids=some))
    for row in survey.remarks:
        repeats = removal.telltales.test(row["room"])
        await rt.store.transact(
            partial(scrub.remark, conversation=row["conversation"], seq=row["seq"], repeats=repeats)
        )
    await rt.store.transact(partial(_the_rest, rt, survey))
    left = [folder for room in survey.dms for folder in await disk.remove_files(rt, room)]
    left += await disk.remove_personal_files(rt, person)
    return Erased(count, _losses(survey, removal.changed, files), left + await disk.empty_log(rt))


def _losses(survey: Survey, tasks: Iterable[str], files: list[str]) -> Losses:
    reached, person = survey.removal.reach.tasks, survey.person
    return Losses(
        sum(reached[id]["person"] != person and not reached[id]["parent"] for id in tasks),
        sum(fact["person"] != person for fact in survey.facts.values()),
        len(survey.schedules),
        files,
    )


async def _wait_for(rt: Runtime, tasks: Iterable[str]) -> None:
    if running := [work for id in tasks for work in rt.work.of(id)]:
        await asyncio.wait(running, timeout=WAIT_FOR_CALLS)


def _stop(rt: Runtime, tx: Tx, by: Person, person: str) -> list[str]:
    schedules.erase(tx, person)  # first, so that none starts another task
    ids = [id for (id,) in tx.run(f"SELECT id FROM tasks WHERE {IS_OPEN} AND person = ?", person)]
    for id in ids:
        with suppress(CannotDo):  # it ended with its parent
            rt.decisions.stop(tx, by, id)
    return ids


def _copies(survey: Survey, tx: Tx) -> None:
    """Those in open tasks, in memory, in schedules and in posts."""
    removal, reached = survey.removal, survey.removal.reach.tasks
    removal.finish(tx)
    facts.delete(tx, survey.facts)
    for id in survey.schedules:
        schedules.delete(tx, id)
    for table, made_by in (("facts", "task"), ("schedules", "id")):
        for id, maker, outside in tx.run(f"SELECT id, {made_by}, outside FROM {table} WHERE outside != '[]'"):
            if task := reached.get(maker.partition("-")[0]):
                bare = unnamed_json(outside, removal.telltales.name_test(task["room"]))
                tx.run(f"UPDATE {table} SET outside = ? WHERE id = ?", bare, id)
    _posts(survey, tx)


def _posts(survey: Survey, tx: Tx) -> None:
    removal, reached = survey.removal, survey.removal.reach.tasks
    rooms = {task["room"] for task in reached.values()}

    def quotes(room: str, post: Post) -> bool:
        repeats = removal.test_of(room, post)
        if not post.task and room in rooms:  # such as a file that a task sent
            repeats = removal.telltales.test(room)
        said = [post.text, post.verbatim, *(post.notes if post.card else ())]
        said += [post.file.name, post.file.data.decode(errors="ignore")] if post.file else []
        return bool(repeats and any(map(repeats, said)))

    scrub.unsent(tx, quotes)
    for id, conversation, stored in tx.run("SELECT id, conversation, post FROM web_posts"):
        kept = json.loads(stored)
        [post] = outbox.decode(json.dumps([kept.get("post", {})]))
        if not kept.get("mine") and quotes(Place.parse(conversation).room, post):
            tx.run("DELETE FROM web_posts WHERE id = ?", id)
    for conversation, id in tx.run("SELECT DISTINCT conversation, task FROM cards WHERE verdict IS NULL"):
        if id in reached:  # its copies may have been among those
            j = Journal(tx, conversation)
            for card in j.state.tasks[id].open_cards:
                drawing.redraw(j, j.state.tasks[id], card)


def _the_rest(rt: Runtime, survey: Survey, tx: Tx) -> None:
    person = survey.person
    _copies(survey, tx)  # any that were made while their own words were still there
    scrub.leftovers(
        tx, survey.removal.going, {json.loads(row["facts"]).get("card") for row in survey.remarks}
    )
    links.remove(rt.people, tx, person)
    for table in ("overheard", "grants", "api_tokens", "admit_cards"):
        tx.run(f"DELETE FROM {table} WHERE person = ?", person)
    rooms = {outbox.direct(person).room, *survey.dms}
    # Such as the answer to a command. A slot holds a card, which may be another's to decide.
    for id, place in tx.run("SELECT id, place FROM outbox WHERE slot = ''"):
        if Place.parse(place).room in rooms:
            tx.run("DELETE FROM outbox WHERE id = ?", id)
    for (conversation,) in tx.run("SELECT DISTINCT conversation FROM web_posts"):
        if Place.parse(conversation).room in rooms:
            tx.run("DELETE FROM web_posts WHERE conversation = ?", conversation)
