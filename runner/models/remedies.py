"""Plainer forms of a request that was turned away, so that no one tool, picture or reply fails every turn.

A rejection costs nothing, so each form that might help is tried in turn. The record is never changed.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..contracts.model import CallResult, Reply, Request, Said, ToolSpec, Turn
from . import faults

LEAST_OUTPUT = 1_024
MOST_TOOLS = 128
POSITION = re.compile(r"(?:function_?declarations|tools)[.\[](\d+)", re.IGNORECASE)
UNSEEN = "[An image is attached, which you cannot see. Say so if it matters.]"


def plainer(request: Request, error: Exception) -> Request | None:
    said = faults.words(error)
    forms: list[Callable[[Request], Request]] = []
    if faults.is_about_the_output_limit(error):
        forms.append(_with_less_output)
    elif faults.is_rejection(error):
        if faults.TOOLS.search(said):
            forms.append(lambda request: _with_plainer_tools(request, said))
        if faults.IMAGES.search(said):
            forms += [_without_old_images, _without_images]
        if not faults.is_too_long(error):
            forms += [_without_signatures, _without_old_images, _without_images, _as_plain_talk]
    return next((changed for form in forms if (changed := form(request)) != request), None)


def _with_less_output(request: Request) -> Request:
    return replace(request, max_tokens=max(request.max_tokens // 2, min(request.max_tokens, LEAST_OUTPUT)))


def _with_plainer_tools(request: Request, said: str) -> Request:
    tools = list(request.tools)
    if len(tools) > MOST_TOOLS and faults.TOO_MANY_TOOLS.search(said):
        talk = " ".join(f"{turn.text} {getattr(turn, 'calls', '')}" for turn in request.turns)
        kept = {tool.name for tool in sorted(tools, key=lambda tool: tool.name not in talk)[:MOST_TOOLS]}
        return replace(request, tools=[tool for tool in tools if tool.name in kept])
    if not (blamed := _blamed(tools, said)):
        return replace(request, tools=[_loosened(tool) for tool in tools])
    at = tools.index(blamed)
    tools[at : at + 1] = [] if _loosened(blamed) == blamed else [_loosened(blamed)]
    return replace(request, tools=tools)


def _blamed(tools: Sequence[ToolSpec], said: str) -> ToolSpec | None:
    if named := [
        tool for tool in tools if re.search(rf"(?i:function|tool)( name)? ['\"`]{tool.name}['\"`]", said)
    ]:
        return named[0]
    positions = POSITION.findall(said)  # Gemini's first is that of the whole list
    return tools[int(positions[-1])] if positions and int(positions[-1]) < len(tools) else None


def _loosened(tool: ToolSpec) -> ToolSpec:
    """Every argument is text, which the guard converts, and its true form is told in words."""
    properties = {}
    for key, form in tool.schema["properties"].items():
        is_text = form.get("type") == "string" and form.keys() <= {"type", "description"}
        properties[key] = form if is_text else {"type": "string", "description": f"Fits {json.dumps(form)}"}
    required = {"required": tool.schema["required"]} if "required" in tool.schema else {}
    return replace(tool, schema={"type": "object", "properties": properties, **required})


def _without_signatures(request: Request) -> Request:
    """Nor with the ids of calls, which are then made up in the strictest form."""

    def plain(turn: Turn) -> Turn:
        if isinstance(turn, Reply):
            return replace(turn, native="", calls=tuple(replace(call, id="") for call in turn.calls))
        return turn

    return _with_turns(request, [plain(turn) for turn in request.turns])


def _without_old_images(request: Request) -> Request:
    newest = max((n for n, turn in enumerate(request.turns) if getattr(turn, "images", ())), default=0)
    return _with_turns(request, [*map(_unseen, request.turns[:newest]), *request.turns[newest:]])


def _without_images(request: Request) -> Request:
    return _with_turns(request, [_unseen(turn) for turn in request.turns])


def _unseen(turn: Turn) -> Turn:
    return Said(f"{turn.text}\n{UNSEEN}") if isinstance(turn, Said) and turn.images else turn


def _as_plain_talk(request: Request) -> Request:
    """Words alone, with the two sides strictly taking turns, as some chat templates demand."""
    turns: list[Turn] = []
    for turn in request.turns:
        if isinstance(turn, CallResult):
            call = f"{turn.call.name} {json.dumps(turn.call.args, ensure_ascii=False)}"
            turn = Said(f"[Your call {call} {'failed' if turn.error else 'gave this'}]\n{turn.text}")
        elif isinstance(turn, Reply):
            if not turn.text.strip():
                continue
            turn = Reply(turn.text)
        if turns and type(turns[-1]) is type(turn):
            turn = replace(turn, text=f"{turns.pop().text}\n\n{turn.text}")
        turns.append(turn)
    return _with_turns(request, turns)


def _with_turns(request: Request, turns: list[Turn]) -> Request:
    return request if turns == list(request.turns) else replace(request, turns=turns)
