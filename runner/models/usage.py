"""A call's tokens: as counted by the provider, or else estimated, so that limits still hold."""

import math

from pydantic_ai.messages import ModelResponse

from ..model import Reply, Request, Said, Usage

BYTES_PER_TOKEN = 4
TOKENS_PER_IMAGE = 1500


def usage_of(response: ModelResponse, request: Request) -> Usage:
    counted = response.usage
    return Usage(
        input=counted.input_tokens or estimate_input(request),
        output=counted.output_tokens or min(request.max_tokens, _estimate_output(response)),
        cached=counted.cache_read_tokens,
        cache_write=counted.cache_write_tokens,
        searches=getattr(counted, "web_searches", 0),
    )


def estimate_input(request: Request) -> int:
    texts = [request.instructions, *request.tools, *(turn.text for turn in request.turns)]
    calls = [call for turn in request.turns if isinstance(turn, Reply) for call in turn.calls]
    images = sum(len(turn.images) for turn in request.turns if isinstance(turn, Said))
    return _tokens(*texts, *calls) + images * TOKENS_PER_IMAGE


def _estimate_output(response: ModelResponse) -> int:
    return _tokens(*(getattr(part, "content", None) or getattr(part, "args", "") for part in response.parts))


def _tokens(*values: object) -> int:
    return math.ceil(sum(len(str(value).encode(errors="replace")) for value in values) / BYTES_PER_TOKEN)
