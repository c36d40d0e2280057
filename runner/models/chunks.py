"""Chat Completions from any server. Many number the pieces of a call in their own way, or not at all."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall as Piece
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCallFunction as Function
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse

from .messages import parse_args


class ChatModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _Stream


class _Stream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        calls: list[_Call] = []
        async for chunk in super().validate_chunks():
            for choice in chunk.choices or ():
                for piece in (choice.delta and choice.delta.tool_calls) or ():
                    _place(piece, calls)
            yield chunk


@dataclass
class _Call:
    position: int
    index: int | None  # as the server gave them
    id: str | None
    name: str = ""
    args: list[str] = field(default_factory=list)

    @property
    def whole(self) -> bool:
        ended = bool(self.args) and self.args[-1].rstrip()[-1:] in ("}", "")
        return ended and isinstance(parse_args("".join(self.args)), dict)


def _place(piece: Piece, calls: list[_Call]) -> None:
    """Gives the piece its call's position as its index, and takes out what it only repeats."""
    if not (function := piece.function):
        function = piece.function = Function()
    if not isinstance(function.arguments, str | None):
        function.arguments = json.dumps(function.arguments)
    name, args = function.name or "", function.arguments or ""

    call = _latest_like(piece, calls)
    if not call or _starts_another(call, piece, name, args):
        call = _Call(len(calls), piece.index, piece.id)
        calls.append(call)
    elif piece.id and piece.id == call.id and call.whole and args == "".join(call.args):
        args = ""
    if name == call.name:
        name = ""
    call.id = call.id or piece.id
    call.name += name
    call.args += [args] if args else []
    piece.index, piece.id, function.name, function.arguments = call.position, call.id, name or None, args


def _latest_like(piece: Piece, calls: list[_Call]) -> _Call | None:
    def likeness(call: _Call) -> tuple[bool, bool, int]:
        return bool(piece.id) and piece.id == call.id, piece.index == call.index, call.position

    return max(calls, key=likeness, default=None)


def _starts_another(call: _Call, piece: Piece, name: str, args: str) -> bool:
    other_id = bool(piece.id and call.id) and piece.id != call.id
    other_index = None not in (piece.index, call.index) and piece.index != call.index
    if not name:
        return other_index and (other_id or (call.whole and bool(args.strip())))
    if not call.name or other_index:
        return other_index
    if name != call.name:  # with neither arguments nor a new id between them, two pieces of one name
        return other_id or bool(call.args) or not (piece.id or piece.index is not None)
    if call.whole:
        resent = bool(piece.id) and not other_id and args == "".join(call.args)
        return other_id or (args.lstrip().startswith("{") and not resent)
    return other_id and args.lstrip()[:1] in ("", "{")
