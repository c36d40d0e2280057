"""A call's tokens: as counted by the provider, or else estimated, so that limits still hold."""

import math

from pydantic_ai import messages as ai

from ..contracts.model import Reply, Request, Said, Usage

BYTES_PER_TOKEN = 4
OVERRUN = 1.5  # times the output limit, by that estimate: no reply that keeps the limit gets so far
TOKENS_PER_IMAGE = 1500
PAID_CONTAINERS = ("anthropic", "openai")  # each starts one for a response. Google charges only for tokens


class Meter:
    """Measures output as it arrives: words, thoughts and calls."""

    def __init__(self) -> None:
        self._bytes = 0

    @property
    def tokens(self) -> int:
        return math.ceil(self._bytes / BYTES_PER_TOKEN)

    def read(self, event: ai.ModelResponseStreamEvent) -> None:
        match event:
            case ai.PartStartEvent(part=ai.TextPart(content=piece) | ai.ThinkingPart(content=piece)):
                self._bytes += _size(piece)
            case ai.PartStartEvent(part=ai.BaseToolCallPart(tool_name=name, args=args)):
                self._bytes += _size(name, args or "")
            case ai.PartDeltaEvent(delta=ai.TextPartDelta() | ai.ThinkingPartDelta() as delta):
                self._bytes += _size(delta.content_delta or "")
            case ai.PartDeltaEvent(delta=ai.ToolCallPartDelta(tool_name_delta=name, args_delta=args)):
                self._bytes += _size(name or "", args or "")

    def overran(self, request: Request) -> bool:
        return self.tokens > request.max_tokens * OVERRUN


def usage_of(response: ai.ModelResponse, request: Request, meter: Meter) -> Usage:
    counted = response.usage
    # A count that came before the end is out of date.
    final = counted.output_tokens and response.state in ("complete", "suspended")
    ran = (part.tool_name for part in response.parts if isinstance(part, ai.NativeToolCallPart))
    return Usage(
        input=counted.input_tokens or estimate_input(request),
        output=counted.output_tokens if final else max(counted.output_tokens, meter.tokens),
        cached=counted.cache_read_tokens,
        cache_write=counted.cache_write_tokens,
        searches=getattr(counted, "web_searches", 0),
        containers=int(response.provider_name in PAID_CONTAINERS and "code_execution" in ran),
    )


def estimate_input(request: Request) -> int:
    texts = [request.instructions, *request.tools, *(turn.text for turn in request.turns)]
    calls = [call for turn in request.turns if isinstance(turn, Reply) for call in turn.calls]
    images = sum(len(turn.images) for turn in request.turns if isinstance(turn, Said))
    return math.ceil(_size(*texts, *calls) / BYTES_PER_TOKEN) + images * TOKENS_PER_IMAGE


def _size(*values: object) -> int:
    return sum(len(str(value).encode(errors="replace")) for value in values)
