"""Calls that a model wrote out as text, because it or its server missed the proper form."""

import json
import re
from dataclasses import replace
from typing import Any

from ..contracts.model import Call, Reply, Request
from .markup import QUOTES, SHOWN
from .messages import parse_args

UNREADABLE = (
    "your reply held a tool call that was malformed or written as text, so nothing ran. Make it again as a "
    "real tool call with valid JSON arguments. To show a call without making it, put it in a > quotation"
)

SHORTEST_QUOTATION = 12  # letters

# How the families of models begin one.
TAGGED = re.compile(
    r"<(?:\w{1,8}:)?(?:tool_calls?|function_calls?|toolcall|TOOLCALL)>(?=\s*(?:[{\[<`]|[\w.-]+\s*[<({]|\Z))"
    r"|<function=[\w.-]+>|<invoke name=|\[TOOL_CALLS\](?! [a-z])|<\|python_tag\|>"
    r"|<\|tool_calls?\w{0,14}\|?>(?=\S)"
    r"|<.tool▁calls▁begin.>|(?:<\|channel\|>)?commentary to=|(?m:^```tool_(?:call|code)\b)"
)
# How one that is plain JSON begins.
UNTAGGED = re.compile(r'\{\s{0,9}"(?:name|tool|function|type|id|arguments|parameters|tool_calls)"')

_FIRST_TAGGED = re.compile(f"(?P<call>{TAGGED.pattern})|{SHOWN}")
_JSON_BLOCK = re.compile(r"(?m:^ {0,3}```\w*\s*(?P<fenced>(?s:.*?))(?:```|\Z)|^(?P<bare>[{\[]))")
_WRAPPER = re.compile(r"(?:\s|</?tool_call>|</?function_call>|\[TOOL_CALLS\]|<\|python_tag\|>|```\w*)*")
_FUNCTION = re.compile(r"<function=([\w.-]+)>(.*?)</function>", re.DOTALL)
_PARAMETER = re.compile(r"\s*<parameter=([^>\s]+)>\n?(.*?)\n?</parameter>\s*", re.DOTALL)


def recovered(reply: Reply, request: Request) -> Reply:
    """Calls that end the reply become real ones, and any others a mistake. What it quotes stays text."""
    if not request.tools or not (found := _tagged(reply.text) or _untagged(reply.text, request)):
        return reply
    start, end, meant = found
    written = reply.text[start:end]
    read = [turn.text for turn in request.turns if not isinstance(turn, Reply)]
    if _is_quoted(written, read):
        return reply
    before = reply.text[:start].strip()
    if reply.calls:  # it made them as well
        return replace(reply, text=before)
    # Where it has read any such call, this may be a loose quotation.
    if meant and not any(map(TAGGED.search, read)) and (calls := _calls(written)):
        return replace(reply, text=before, calls=calls, native="")
    return replace(reply, text="", native="", mistake=UNREADABLE)


def _tagged(text: str) -> tuple[int, int, bool] | None:
    """Where the calls start and end, and whether they are surely meant to be made."""
    for found in _FIRST_TAGGED.finditer(text):
        if found["call"] and not text.endswith(tuple(QUOTES), 0, found.start()):
            return found.start(), len(text), True
    return None


def _untagged(text: str, request: Request) -> tuple[int, int, bool] | None:
    names = "|".join(re.escape(tool.name) for tool in request.tools)
    named = re.compile(rf'"(?:name|tool|function)"\s*:\s*"(?:{names})"')
    for block in _JSON_BLOCK.finditer(text):
        body = block["fenced"] if block["bare"] is None else text[block.start() :]
        if not UNTAGGED.match(body.lstrip("[ \n")):
            continue
        end = len(text) if block["bare"] else block.end()
        if named.search(body) and re.search(r'"(?:arguments|parameters|args)"\s*:', body):
            # Among other words it may be an example.
            return block.start(), end, not (text[: block.start()].strip() or text[end:].strip())
        if block["bare"]:
            break
    return None


def _is_quoted(written: str, read: list[str]) -> bool:
    """Whether the first call is in a message, a file or a result, however that was escaped or laid out."""
    first = re.split(r"</tool_call>|</function>|\n\n", written[_skipped(written, 0) :], maxsplit=1)[0]
    letters = _letters(first)
    return len(letters) >= SHORTEST_QUOTATION and any(letters in _letters(text) for text in read)


def _letters(text: str) -> str:
    return re.sub(r"\\[nrt]|&#?\w{2,6};|[\W_]", "", text)


def _skipped(text: str, at: int) -> int:
    wrapper = _WRAPPER.match(text, at)
    return wrapper.end() if wrapper else at


def _calls(text: str) -> tuple[Call, ...]:
    """Empty unless all of the text can be read."""
    calls, at = list[Call](), 0
    try:
        while (at := _skipped(text, at)) < len(text):
            if function := _FUNCTION.match(text, at):
                calls.append(Call(function[1], _parameters(function[2].strip())))
                at = function.end()
            else:
                value, at = json.JSONDecoder().raw_decode(text, at)
                calls += map(_call, value if isinstance(value, list) else [value])
    except (ValueError, RecursionError):
        return ()
    return tuple(calls)


def _parameters(text: str) -> dict[str, Any] | str:
    if text.startswith("{"):
        return parse_args(text)
    args, at = {}, 0
    while at < len(text):
        if not (parameter := _PARAMETER.match(text, at)):
            raise ValueError
        args[parameter[1]], at = parameter[2], parameter.end()
    return args


def _call(value: object) -> Call:
    match value:
        case {"function": dict(inner)}:
            return _call(inner)
        case {"name": str(name), **rest} | {"tool": str(name), **rest} | {"function": str(name), **rest}:
            given = [held for key, held in rest.items() if key not in ("id", "type")]
            if not given:
                return Call(name)
            if len(given) == 1 and rest.keys() & {"arguments", "parameters", "args"}:
                return Call(name, parse_args(given[0] if isinstance(given[0], str) else json.dumps(given[0])))
    raise ValueError
