"""Takes the words out of the record within a transaction. What is left still folds."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from .. import memory
from ..channel import Place, Post
from ..journal import Journal, history, record
from ..journal.events import QUOTING, Asked, Event, Finished, Noted, Opened, Replied, Shelved, decode, encode
from ..model import Call
from ..posts import outbox
from ..store import Tx, marks

BATCH = 50  # tasks in a transaction, so that replies are not held up
ERASED = "[Erased]"
ERASED_SOURCE = "an erased source"


def tasks(tx: Tx, ids: Iterable[str]) -> int:
    """Erase those of these tasks that are over, with the messages that joined them. Returns how many."""
    by_conversation = defaultdict(set)
    for id in ids:
        by_conversation[tx.value("SELECT conversation FROM tasks WHERE id = ?", id)].add(id)
    erased: list[Asked] = []
    for conversation, wanted in by_conversation.items():
        window = Journal(tx, conversation).state.tasks
        wanted |= {task.id for task in window.values() if task.joined in wanted}
        wanted -= {task.id for task in window.values() if not window.get(task.joined, task).over}
        if wanted:
            summarised = min((_first_seq(tx, id) for id in wanted - window.keys()), default=None)
            erased += [_task(tx, conversation, id) for id in wanted]
            refresh(tx, conversation, summarised)
    if erased:
        ids = [asked.task for asked in erased]
        messages = {(asked.place.room, asked.message) for asked in erased}
        _unsent(tx, lambda room, post: post.task in ids or any((room, id) in messages for id in post.answers))
        tx.run(f"DELETE FROM web_posts WHERE task IN ({marks(ids)})", *ids)
        memory.forget_tasks(tx, ids)
    return len(erased)


def remark(tx: Tx, conversation: str, seq: int) -> None:
    """Erase what someone said in another's task: an overheard line, a reason for denying, or an answer."""
    where = (conversation, seq)
    row = tx.one("SELECT kind, facts, words, shelved FROM events WHERE conversation = ? AND seq = ?", *where)
    assert row
    event = decode(row["kind"], row["facts"], row["words"])
    if getattr(event, "text", "") in ("", ERASED):
        return
    _rewrite(tx, conversation, seq, event.model_copy(update={"text": ERASED}))
    if card := getattr(event, "card", None):
        _unsent(tx, lambda room, post: post.card == card)
        tx.run("DELETE FROM web_posts WHERE card = ?", card)
        call = next(e.call for e in history(tx, event.task) if isinstance(e, Opened) and e.card == card)
        for at, result in _numbered(tx, event.task):
            if isinstance(result, Finished) and result.call == call:  # it quotes them
                _rewrite(tx, conversation, at, result.model_copy(update={"text": ERASED}))
    refresh(tx, conversation, seq if row["shelved"] else None)


def refresh(tx: Tx, conversation: str, summarised: int | None) -> None:
    """Drop the summaries made after the event `summarised`, and have the loop read the window again."""
    own = "conversation = ? AND task = '' AND kind = 'Shelved'"
    if summarised is not None:
        for seq, *stored in tx.run(
            f"SELECT seq, kind, facts, words FROM events WHERE {own} AND seq > ? AND words != '{{}}'",
            *(conversation, summarised),
        ):
            _rewrite(tx, conversation, seq, Shelved(at=decode(*stored).at))
    latest = tx.one(f"SELECT kind, facts, words FROM events WHERE {own} AND shelved = 0", conversation)
    kept = decode(*latest) if latest else Shelved()
    assert isinstance(kept, Shelved)
    tx.run(f"UPDATE events SET shelved = 1 WHERE {own} AND shelved = 0", conversation)
    # As a new event, it also turns away a summary that is being written from the erased words.
    record(tx, conversation, Shelved(summary=kept.summary, record=kept.record, outside=kept.outside))


def _first_seq(tx: Tx, task: str) -> int:
    return int(tx.value("SELECT MIN(seq) FROM events WHERE task = ?", task))


def _numbered(tx: Tx, task: str) -> list[tuple[int, Event]]:
    rows = tx.run("SELECT seq, kind, facts, words FROM events WHERE task = ? ORDER BY seq", task)
    return [(seq, decode(*stored)) for seq, *stored in rows]


def _rewrite(tx: Tx, conversation: str, seq: int, event: Event) -> None:
    _, facts, words = encode(event)
    tx.run(
        "UPDATE events SET facts = ?, words = ? WHERE conversation = ? AND seq = ?",
        *(facts, words, conversation, seq),
    )


def _task(tx: Tx, conversation: str, id: str) -> Asked:
    events = _numbered(tx, id)
    for seq, event in events:
        _rewrite(tx, conversation, seq, _bare(event))
        if isinstance(event, Noted) and event.about == "attachment":
            _unname(tx, conversation, seq, event.outside)
    tx.run("UPDATE events SET shelved = 1 WHERE task = ?", id)
    tx.run("UPDATE tasks SET erased = 1, name = '' WHERE id = ?", id)
    tx.run("DELETE FROM results WHERE task = ?", id)
    asked = events[0][1]
    assert isinstance(asked, Asked)
    return asked


def _bare(event: Event) -> Event:
    """Its facts alone, less those that may quote. That it held outside text stays on record."""
    fields = {name: value for name, value in event if name not in event.WORDS | QUOTING}
    if getattr(event, "outside", ()):
        fields["outside"] = (ERASED_SOURCE,)
    if isinstance(event, Asked):
        fields["person"] = replace(event.person, name="", timezone="")
    elif isinstance(event, Replied):
        fields["calls"] = tuple(Call(call.name) for call in event.calls)  # later events refer to them
    return type(event)(**fields)


def _unname(tx: Tx, conversation: str, seq: int, sources: Iterable[str]) -> None:
    """Later tasks list an attachment by name among what their model had seen."""
    for source in sources:
        stored = json.dumps(source, ensure_ascii=False)[1:-1]
        tx.run(
            "UPDATE events SET facts = REPLACE(facts, ?, ?)"
            " WHERE conversation = ? AND seq > ? AND REPLACE(facts, ?, '') != facts",
            *(stored, ERASED_SOURCE, conversation, seq, stored),
        )


def _unsent(tx: Tx, quotes: Callable[[str, Post], bool]) -> None:
    """Drop the posts that quote. One that was to end a task or close a card still does, without words."""
    for row in tx.run("SELECT id, place, slot, parts FROM outbox"):
        place, posts = Place.parse(row["place"]), outbox.decode(row["parts"])
        if any(quotes(place.room, post) for post in posts):
            tx.run("DELETE FROM outbox WHERE id = ?", row["id"])
            if row["slot"]:
                last = posts[-1] if posts else None
                notice = last and Post(
                    notes=(ERASED,),
                    task=last.task,
                    card=last.card,
                    answers=last.answers,
                    outcome=last.outcome,
                )
                outbox.show(tx, place, row["slot"], notice, "last")
