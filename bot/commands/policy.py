"""`policy check`: what the policy on disk would do with one call, or would have done with past ones."""

import json
import re
from functools import partial
from pathlib import Path

from ...runner.approvals.people import People
from ...runner.approvals.policy import Policy, Proposal, Verdict
from ...runner.contracts.channel import Person, Place, Post
from ...runner.contracts.errors import CannotDo, SetupError
from ...runner.contracts.schemas import converted
from ...runner.contracts.text import counted
from ...runner.contracts.tool import ToolError
from ...runner.journal import replay
from ...runner.journal.events import Asked, Opened
from ...runner.journal.state import State
from ...runner.journal.tasks import Action, Task
from ..settings import load
from .dispatch import Fields, Invocation, account, listing

OPTIONS = "--as PERSON, --in CONVERSATION, --private, --unattended, --outside, --file TOML"
REPLAYED_TASKS = 500


async def policy(use: Invocation) -> Post:
    arguments = re.search(r"\{.*\}", use.text, re.DOTALL)
    text = use.text.replace(arguments[0], " ") if arguments else use.text
    option = r"--(as|in|file)[ =]+(\S+)|--(unattended|outside|private)\b"
    options = {name or flag: value for name, value, flag in re.findall(option, text)}
    words = re.sub(option, " ", text).split()
    if words[:1] != ["check"] or len(words) > 2:
        raise CannotDo(f"{use.misuse()}\nOptions: {OPTIONS}")
    edited = await _load(use, options.get("file"))
    if len(words) == 1:
        return await _replay(use, edited)

    tool = use.rt.tools.get(words[1])
    if not tool:
        raise CannotDo(f"There is no tool called {words[1]}. There are: {', '.join(sorted(use.rt.tools))}")
    try:
        args = tool.check(
            converted(
                json.loads(arguments[0]) if arguments else {},
                tool.schema,
                use.rt.config.limits.argument_depth,
            )
        )
    except (ValueError, RecursionError, ToolError) as error:
        hint = ". Use straight quotes." if "“" in use.text else ""
        raise CannotDo(f"{tool.name} would be refused before the policy is asked. {error}{hint}") from None
    person = Person(account(options["as"])) if "as" in options else use.sender
    place = Place.parse(options["in"]) if "in" in options else use.place
    outside = ("outside text",) if "outside" in options else ()
    private, state = "private" in options, State(str(place))
    state.apply(
        Asked(
            task="check", person=person, place=place, message="", private=private, clock="", outside=outside
        )
    )
    caution = tool.caution and tool.caution(
        args, use.rt.contexts.of(state, state.tasks["check"], "", tool.name)
    )
    leak = await use.rt.journals.change(
        State(""), lambda j: use.rt.leaks.of(j, state.tasks["check"], tool, args)
    )
    verdict = edited.decide(
        Proposal(tool, args, person, place, private, "unattended" in options, outside, caution, leak)
    )
    row: Fields = {"id": tool.name, "risk": tool.risk, "decision": verdict.decision, "why": verdict.why}
    if verdict.decision == "ask":
        row |= verdict.terms.model_dump(mode="json", exclude={"personal"})
    return listing([row], _ruling, "")


def _ruling(row: Fields) -> list[str]:
    parts = [f"{row['id']} ({row['risk']})", f"{row['decision']}: {row['why']}"]
    if row["decision"] == "ask":
        parts.append(f"needs {counted(row['quorum'], 'approval')} from {', '.join(row['approvers'])}")
        parts.append("not the requester's" if row["not_requester"] else "")
    return parts


async def _load(use: Invocation, file: str | None) -> Policy:
    if file and not Path(file).is_file():
        raise CannotDo(f"There is no file {file}.")
    try:
        settings = load(Path(file or "sayso.toml"))
        people = People(settings.env.sayso_owners, settings.env.sayso_users, settings.toml, use.rt.channels)
        people.consult(use.rt.store)
        await people.refresh()
        edited = Policy(settings.toml, people)
        edited.validate(use.rt.tools)
    except SetupError as error:
        raise CannotDo(str(error)) from None
    return edited


async def _replay(use: Invocation, edited: Policy) -> Post:
    rows, replayed = [], 0
    recent = await use.rt.store.read(
        "SELECT task FROM events WHERE kind = 'Finished' AND task IN"
        " (SELECT id FROM tasks ORDER BY created DESC LIMIT ?) GROUP BY task",
        REPLAYED_TASKS,
    )
    for (id,) in recent:
        task = await use.rt.store.transact(partial(replay, task=id))
        for action in task.actions:
            tool, was = use.rt.tools.get(action.call.name), _as_recorded(task, action)
            if tool and was and isinstance(action.args, dict):
                asked, replayed = task.asked, replayed + 1
                # A read that asked its requester did so by its tool's own caution.
                caution = (
                    "the tool asks" if any(card.terms.personal for card in _cards(task, action)) else None
                )
                facts = (asked.person, asked.place, asked.private, asked.unattended, action.outside, caution)
                verdict = edited.decide(Proposal(tool, action.args, *facts))
                if (now := _in_words(verdict)) != was:
                    rows.append(
                        {"id": action.id, "tool": tool.name, "was": was, "now": now, "why": verdict.why}
                    )
    return listing(
        rows,
        lambda row: (row["id"], row["tool"], f"was {row['was']}, now {row['now']}", row["why"]),
        "Nothing would change.",
        f"Replayed {counted(replayed, 'call')}; {len(rows)} would change.",
    )


def _cards(task: Task, action: Action) -> list[Opened]:
    return [card.opened for card in task.cards if (card.opened.call, card.opened.kind) == (action.id, "call")]


def _as_recorded(task: Task, action: Action) -> str | None:
    if asked := _cards(task, action):
        return _in_words(Verdict("ask", "", asked[-1].terms))
    if action.basis:
        return "ask 1" if action.basis.startswith("grant") else "allow"
    return "deny" if action.status == "denied" else None


def _in_words(verdict: Verdict) -> str:
    return f"ask {verdict.terms.quorum}" if verdict.decision == "ask" else verdict.decision
