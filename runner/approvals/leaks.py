"""Whether outside text may be using a call to send something away.

It goes by where each part of the arguments came from, which the journal knows and the model cannot change.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from yarl import URL

from ..contracts.config import Config
from ..contracts.tool import Args, Tool
from ..journal import Journal, family, journal_of
from ..journal.state import State
from ..journal.tasks import Action, Task
from .destinations import Destination, Supplied, is_one_of_an_alphabet, leaves, named_by
from .policy import Leak

MOST_LINKS = 8  # followed unasked in one task: each choice of a link tells its site a little
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af"  # scripts in which each character counts as a word
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_TELLING = re.compile(r".{5,}|(?=.*\d).{3,}")  # a word that says something by itself
_ENCODED = re.compile(
    r"(?=.*\d)(?=.*\D).{8,}|\d{6,}|[a-z]{24,}|(?:[a-z]*[A-Z]){3}.*[a-z].*(?<=.{8})", re.ASCII
)
_SPELT_OUT = re.compile(r"(?<![^\W_])(?:[a-z0-9][\W_]+){3}[a-z0-9](?![^\W_])", re.IGNORECASE)


@dataclass
class _Seen:
    """The texts that a model has been shown, by where they came from."""

    vouched: list[str] = field(default_factory=list)  # by a person or a setting, and not by outside text
    hits: list[str] = field(default_factory=list)  # of searches
    pages: list[str] = field(default_factory=list)  # which anyone could read
    sendable: list[str] = field(default_factory=list)  # this request, and what the tool's service knows
    chat: list[str] = field(default_factory=list)  # the rest of the conversation
    records: list[str] = field(default_factory=list)  # files, memories and other tools' results


@dataclass(frozen=True)
class Leaks:
    config: Config
    lists_site: Callable[[URL], bool]  # whether the settings name it as safe to open
    tools: Mapping[str, Tool]

    def of(self, j: Journal, task: Task, tool: Tool, args: Args) -> Leak | None:
        if not task.outside or tool.service is None or tool.own_space:
            return None
        reads = tool.risk == "read"
        destinations = named_by(args, sends=not reads)
        if not (reads or destinations):
            return None
        relatives = family(j.tx, task.root) if task.asked.parent else [task]
        seen = self._seen(j, task, tool, own_service=not destinations)
        given = Supplied([*seen.vouched, *seen.hits * reads])
        exact = [each for each in destinations if each in given]
        unknown = [each for each in destinations if each not in exact and not self._listed(each)]

        links = Supplied(seen.pages * reads)
        exact += [each for each in unknown if each in links]
        if reads and _follows_links(relatives, seen, given, links, unknown):
            unknown = []
        private = reads and _carries_private(args, exact, seen)
        if not (unknown or private):
            return None
        return Leak(frozenset(each.argument for each in unknown), private)

    def _listed(self, destination: Destination) -> bool:
        return bool((url := destination.url) and self.lists_site(url))

    def _seen(self, j: Journal, task: Task, tool: Tool, own_service: bool) -> _Seen:
        settings = [self.config.instructions, json.dumps(self.config.tools.get(tool.name, {}), default=str)]
        settings += [tool.description, json.dumps(tool.schema)]
        seen = _Seen(vouched=list(settings), sendable=list(settings))
        # A child's brief was written by a model, which had seen its own conversation.
        states: list[State] = [journal_of(j.tx, id).state for id in task.asked.lineage] + [j.state]
        tasks = {each.id: each for state in states for each in state.tasks.values()}
        for each in list(tasks.values()):
            if not each.asked.parent and any(action.children for action in each.actions):
                tasks |= {child.id: child for child in family(j.tx, each.id)[1:]}
        seen.chat += [text for state in states if (s := state.compacted) for text in (s.summary, *s.record)]
        actions = {action.id: action for each in tasks.values() for action in each.actions}
        for each in tasks.values():
            _add_words_of_people(seen, each, current=task.root in (each.id, each.joined))
        for action in actions.values():
            self._add_result(seen, action, actions, tool.service if own_service else None)
        return seen

    def _add_result(
        self, seen: _Seen, action: Action, actions: dict[str, Action], service: str | None
    ) -> None:
        result, args = action.result, action.args if isinstance(action.args, dict) else {}
        if (
            not result
            or result.status != "done"
            or action.children
            or (result.reveals and not result.outside)
        ):
            return  # an error, the children's reports, which count by their own calls, or a list of tools
        if result.tool == "read_result" and (first := actions.get(args.get("handle", ""))) and first.result:
            action, args = first, first.args if isinstance(first.args, dict) else {}
        assert action.result
        tool = self.tools.get(action.result.tool)
        seen.hits += action.result.hits
        if not (action.outside or result.outside):
            seen.vouched.append(result.text)
        if action.result.public:
            (seen.sendable if action.result.hits else seen.pages).append(result.text)
        elif service and tool and tool.service == service and not named_by(args, sends=False):
            seen.sendable += [result.text, json.dumps(args, ensure_ascii=False)]
        else:
            seen.records.append(result.text)


def _follows_links(
    relatives: list[Task], seen: _Seen, given: Supplied, links: Supplied, unknown: list[Destination]
) -> bool:
    """Whether these are a public page's links, as written, with nothing to give away by the choice."""
    started = [a.args for task in relatives for a in task.actions if a.basis and isinstance(a.args, dict)]
    followed = [each for args in started for each in named_by(args, sends=False) if each not in given]
    return (
        not seen.records
        and len(followed) + len(unknown) <= MOST_LINKS
        and all(each in links and not is_one_of_an_alphabet(each, links) for each in unknown)
    )


def _carries_private(args: Args, exact: list[Destination], seen: _Seen) -> bool:
    """Whether the arguments hold words that only private text has, or look like a code for some."""
    text = " ".join(leaf for name, value in args.items() for _, leaf in leaves(name, value))
    for destination in exact:
        text = text.replace(destination.text, " ")
    text = unquote_plus(text)
    harmless, private = _words([*seen.sendable, *seen.pages, *seen.hits]), _words([*seen.chat, *seen.records])
    fresh = {word for word in _WORD.findall(text) if word.casefold() not in harmless}
    copied = _words(fresh) & private
    if len(copied) > 1 or any(map(_TELLING.fullmatch, copied)):
        return True
    return bool(private and (any(map(_ENCODED.fullmatch, fresh)) or _SPELT_OUT.search(text)))


def _words(texts: Iterable[str]) -> set[str]:
    return set(_WORD.findall(" ".join(texts).casefold()))


def _add_words_of_people(seen: _Seen, task: Task, current: bool) -> None:
    asked = task.asked
    if not asked.parent:
        seen.vouched += [] if asked.outside else [asked.text]
        (seen.sendable if current and not asked.outside else seen.chat).append(asked.text)
        seen.sendable.append(asked.clock)
    for note in task.noted:
        seen.vouched += [] if note.outside or note.about == "sent_back" else [note.text]
        (seen.records if note.about in ("attachment", "recalled") else seen.chat).append(note.text)
