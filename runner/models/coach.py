"""Gets tool calls out of a model that is too small to make them unaided.

Shown tools in the usual way, SmolLM2 ignores them or calls them for ever. So it is asked one easy thing at a
time, with examples: which action, under a grammar; which arguments, under the tool's schema; and, once there
is a result, what to say.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Any

from ..contracts.model import Call, CallResult, Reply, Request, Said, ToolSpec, Turn, Usage
from .api import ApiModel
from .messages import parse_args

CHAT = "chat"
# These take planning, or arithmetic on dates.
TOO_HARD = {"ask", "browser_open", "code", "delegate", "find_tools", "forget", "read_result", "schedule"}
MAX_UNTAUGHT = 4  # tools without examples, such as a plugin's
MUST_BE_QUOTED = ("path", "url", "fact")  # a call that makes one of these up was never asked for
# It takes most small talk for a fact worth saving, and `remember` needs no card.
ASKS_TO_REMEMBER = re.compile(r"\b(remember|forget|in mind|note|memor\w+|save)\b", re.IGNORECASE)
MAX_TOKENS = 400
NOTES = re.compile(r"(\n\[[^\n]*\])+\Z")  # the runner's lines under a message, such as the time
GREETING = (Said("hey there"), Reply("Hello! What can I do for you?"))  # or it echoes short messages
# Kept apart: shown both kinds, the model reports failures that never happened.
SUCCESSES = [
    ("save Lunch at one as memo.txt", "Wrote 12 bytes to memo.txt.", "I saved memo.txt."),
    ("calculate 12 * 12 + 1", "145", "The result is 145."),
    ("show me code.txt", "The door code is 4417.", 'code.txt says: "The door code is 4417."'),
    ("list the folder art", "cat.png 9 kB\nsun.svg 2 kB", "There are cat.png and sun.svg."),
    ("read pet.md", "a green parrot", 'pet.md says: "a green parrot"'),
    ("make x.md containing yes", "Wrote 3 bytes to x.md.", "I created x.md."),
]
FAILURES = [
    ("make a file draft.md", "Denied by Ana.", 'That did not happen: "Denied by Ana."'),
    ("open old.txt", "old.txt does not exist.", 'That did not happen: "old.txt does not exist."'),
]


@dataclass(frozen=True)
class Example:
    message: str
    action: str
    args: dict[str, Any] = field(default_factory=dict)


EXAMPLES = [Example(*row) for row in json.loads((files(__package__) / "coach_examples.json").read_bytes())]
BORROWED = [
    Example("book room 12 for 6 people", "book", {"room": "12", "people": 6}),
    Example("close ticket 881 as duplicate", "close", {"ticket": "881", "reason": "duplicate"}),
]


class Coached:
    def __init__(self, model: ApiModel) -> None:
        self.name = model.name
        self._model = model

    async def ask(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        if not request.tools:
            return await self._model.ask(request, on_text)
        spent: list[Usage] = []

        async def step(question: Request, shown: bool = False, **constraint: object) -> Reply:
            room = min(request.max_tokens - sum(usage.output for usage in spent), MAX_TOKENS)
            if room <= 0:
                return Reply(cut_off=True)
            question = replace(question, max_tokens=room, temperature=0)
            reply = await self._model.ask(question, on_text if shown else lambda _: None, constraint)
            spent.append(reply.usage)
            return reply

        async def answer() -> Reply:
            last = request.turns[-1]
            if isinstance(last, CallResult):
                return await step(_report(request.turns, last), shown=True, stop=["\n\n"])
            # Text that opens with a bracket is the runner's news, and asks for nothing.
            if isinstance(last, Said) and not last.images and not last.text.startswith("["):
                message, tools = _bare(last), _within_reach(request.tools)
                grammar = "root ::= " + " | ".join(json.dumps(f"Action: {name}") for name in [CHAT, *tools])
                chosen = await step(_choose(message, tools), grammar=grammar)
                tool = tools.get(chosen.text.removeprefix("Action: "))
                if tool and (tool.name != "remember" or ASKS_TO_REMEMBER.search(message)):
                    filled = await step(_fill(message, tool), json_schema=_narrowed(tool))
                    call = Call(tool.name, parse_args(filled.text))
                    if _is_grounded(call, message):
                        return Reply(calls=(call,))
            return await step(_chat(request), shown=True, repeat_penalty=1.1)

        reply = await answer()
        total = Usage(sum(each.input for each in spent), sum(each.output for each in spent))
        return replace(reply, usage=total)


def _within_reach(tools: Sequence[ToolSpec]) -> dict[str, ToolSpec]:
    taught = {example.action for example in EXAMPLES}
    untaught = [tool for tool in tools if tool.name not in taught | TOO_HARD][:MAX_UNTAUGHT]
    return {tool.name: tool for tool in tools if tool.name in taught or tool in untaught}


def _choose(message: str, tools: dict[str, ToolSpec]) -> Request:
    examples = [example for example in EXAMPLES if example.action in (CHAT, *tools)]
    taught = {example.action for example in examples}
    described = [Example(_purpose(tool), name) for name, tool in tools.items() if name not in taught]
    question = 'Message: "{}"\nWhich action?'.format
    return _quiz(
        f"Classify each message by the action it asks for: {', '.join(sorted([CHAT, *tools]))}. "
        f"Use {CHAT} when no action is needed.",
        [(question(each.message), f"Action: {each.action}") for each in [*examples, *described]],
        question(message),
    )


def _fill(message: str, tool: ToolSpec) -> Request:
    # A tool without examples borrows some, which show that values are copied.
    examples = [each for each in EXAMPLES if each.action == tool.name] or BORROWED
    question = 'Message: "{}"\nArguments for {}?'.format
    return _quiz(
        f"{tool.name}: {_purpose(tool)}. Copy its arguments from the message, exactly, as JSON.",
        [(question(each.message, each.action), json.dumps(each.args)) for each in examples],
        question(message, tool.name),
    )


def _report(turns: Sequence[Turn], outcome: CallResult) -> Request:
    asked = next((_bare(turn) for turn in reversed(turns) if isinstance(turn, Said)), "")
    question = "Request: {}\nResult: {}".format
    examples = FAILURES if outcome.error else SUCCESSES
    return _quiz(
        "A tool has handled each request. Tell the user its result, briefly.",
        [(question(request, result), answer) for request, result, answer in examples],
        question(asked, outcome.text),
    )


def _chat(request: Request) -> Request:
    turns = [
        replace(turn, text=_bare(turn)) if isinstance(turn, Said) else Reply(turn.text)
        for turn in request.turns
        if not isinstance(turn, CallResult)
    ]
    return Request(request.instructions, [*GREETING, *turns])


def _quiz(instructions: str, examples: Iterable[tuple[str, str]], question: str) -> Request:
    turns: list[Turn] = []
    for asked, answer in examples:
        turns += [Said(asked), Reply(answer)]
    return Request(instructions, [*turns, Said(question)])


def _bare(said: Said) -> str:
    return NOTES.sub("", said.text).strip()


def _purpose(tool: ToolSpec) -> str:
    return tool.description.partition(". ")[0].rstrip(".")[:200] or tool.name.replace("_", " ")


def _narrowed(tool: ToolSpec) -> dict[str, Any]:
    """Only the arguments that are required or shown in an example: it would invent the others."""
    shown = {name for each in EXAMPLES if each.action == tool.name for name in each.args}
    wanted = {*shown, *tool.schema.get("required", ())}
    properties = {name: kind for name, kind in tool.schema.get("properties", {}).items() if name in wanted}
    return {**tool.schema, "properties": properties, "additionalProperties": False}


def _is_grounded(call: Call, message: str) -> bool:
    if not isinstance(call.args, dict):
        return False
    quoted = " ".join(str(call.args.get(name, "")) for name in MUST_BE_QUOTED)
    return _words(quoted) <= _words(message) | {"https"}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
