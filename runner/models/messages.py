"""Our turns as pydantic-ai's messages, and back."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.native_tools import NATIVE_TOOL_TYPES
from pydantic_ai.tools import ToolDefinition
from pydantic_core import from_json

from ..contracts.model import Call, CallResult, Reply, Request, Said, Usage

PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")  # what every provider accepts
GO_ON = "[Go on.]"


def to_parameters(request: Request, provider_tools: Sequence[str]) -> ModelRequestParameters:
    # A request without tools, such as one for a summary, must not go searching either.
    provider_tools = provider_tools if request.tools else ()
    searched = "tool_search" in provider_tools
    return ModelRequestParameters(
        instruction_parts=[ai.InstructionPart(request.instructions)] if request.instructions else [],
        native_tools=[NATIVE_TOOL_TYPES[name]() for name in provider_tools],
        function_tools=[
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=dict(tool.schema),
                strict=False,  # the guard validates, and strict mode accepts few schemas
                defer_loading=searched,
                with_native="tool_search" if searched else None,
            )
            for tool in request.tools
            if tool.name not in provider_tools  # names must be unique
        ],
    )


def to_messages(request: Request, provider: str) -> list[ai.ModelMessage]:
    messages: list[ai.ModelMessage] = []
    parts: list[ai.ModelRequestPart] = []
    used: set[str] = set()
    unanswered: deque[str] = deque()
    paused = False  # only then may a reply come last, or straight before another
    for turn in request.turns:
        match turn:
            case Said():
                parts.append(_said(turn))
            case CallResult(call, text, error):
                outcome = ai.ToolReturnPart(_name(call), text or "(no output)", unanswered.popleft())
                outcome.outcome = "failed" if error else "success"
                parts.append(outcome)
            case Reply():
                calls = [_call(call, used) for call in turn.calls]
                unanswered = deque(call.tool_call_id for call in calls)
                response = _replayed(turn, calls, provider) or _plain(turn, calls)
                if response.parts:
                    if not (parts or paused):
                        parts = [ai.UserPromptPart(GO_ON)]
                    messages += [ai.ModelRequest(parts), response] if parts else [response]
                    parts, paused = [], turn.paused and response.provider_name == provider
    if not (parts or paused):
        parts = [ai.UserPromptPart(GO_ON)]
    return [*messages, ai.ModelRequest(parts)] if parts else messages


def _said(said: Said) -> ai.UserPromptPart:
    if not said.images:
        return ai.UserPromptPart(said.text if said.text.strip() else "(empty message)")
    images = [ai.BinaryContent(image.data, media_type=image.media_type) for image in said.images]
    return ai.UserPromptPart([said.text, *images] if said.text.strip() else images)


def _call(call: Call, used: set[str]) -> ai.ToolCallPart:
    """Its id depends only on the calls before it, so a growing prompt keeps its cached prefix."""
    id, spare = call.id, len(used)
    while id in used or not PORTABLE_ID.fullmatch(id):
        id, spare = f"call{spare:05}", spare + 1
    used.add(id)
    args = call.args if isinstance(call.args, dict) else {"unparsed": call.args}
    return ai.ToolCallPart(_name(call), args, id)


def _name(call: Call) -> str:
    """A model may have made up any."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"


def _plain(reply: Reply, calls: list[ai.ToolCallPart]) -> ai.ModelResponse:
    return ai.ModelResponse([ai.TextPart(reply.text), *calls] if reply.text.strip() else calls)


def _replayed(reply: Reply, calls: list[ai.ToolCallPart], provider: str) -> ai.ModelResponse | None:
    """The reply as its provider wrote it, if that is who is being asked and it still fits the record."""
    if not reply.native:
        return None
    try:
        [response] = ai.ModelMessagesTypeAdapter.validate_json(reply.native)
    except ValidationError:  # stored by a release that wrote another form
        return None
    if response.kind != "response" or response.provider_name != provider:
        return None
    if len(response.tool_calls) != len(calls):
        return None
    parts = [part for part in response.parts if not _is_blank(part)]
    while parts and isinstance(parts[-1], ai.ThinkingPart):  # reasoning that led to nothing is refused
        parts.pop()
    if all(isinstance(part, ai.ThinkingPart | ai.TextPart) for part in parts) and not reply.text.strip():
        return None
    response.parts = parts
    for theirs, ours in zip(response.tool_calls, calls, strict=True):
        theirs.tool_call_id, theirs.tool_name, theirs.args = ours.tool_call_id, ours.tool_name, ours.args
    return response


def _is_blank(part: ai.ModelResponsePart) -> bool:
    return isinstance(part, ai.TextPart) and not part.content.strip() and not part.provider_details


def from_response(response: ai.ModelResponse, text: str, usage: Usage) -> Reply:
    ran = dict.fromkeys(part.tool_name for part in response.parts if isinstance(part, ai.NativeToolCallPart))
    return Reply(
        text=text,
        calls=tuple(
            Call(part.tool_name, parse_args(part.args), part.tool_call_id) for part in response.tool_calls
        ),
        usage=usage,
        paused=response.state == "suspended",
        outside=tuple(name for name in ran if name != "tool_search"),  # which finds only our own tools
        native=_native(response),
    )


def parse_args(args: str | dict[str, Any] | None) -> dict[str, Any] | str:
    if not isinstance(args, str) or not args:
        return args or {}
    try:
        parsed = from_json(args, allow_inf_nan=False)
    except ValueError:
        return args
    return parsed if isinstance(parsed, dict) else args


def _native(response: ai.ModelResponse) -> str:
    def needed(part: ai.ModelResponsePart) -> bool:
        if isinstance(part, ai.ThinkingPart):
            return bool(part.signature or response.tool_calls)
        if isinstance(part, ai.TextPart | ai.ToolCallPart):
            return bool(part.provider_details)  # where Gemini keeps its signatures
        return True

    if not any(map(needed, response.parts)):
        return ""
    kept = replace(response, state="complete", provider_url=None)  # an address may hold a password
    return ai.ModelMessagesTypeAdapter.dump_json([kept], exclude_none=True).decode()
