"""A provider's failures, sorted by what the runner should do and worded for a person."""

import re
from http.client import responses

from pydantic_ai import exceptions as api

from ..contracts import proxies
from ..contracts.model import ModelError, Usage
from .endpoint import PROVIDERS, Endpoint


def _any_of(*wordings: str) -> re.Pattern[str]:
    return re.compile("|".join(wordings), re.IGNORECASE)


# Told apart only by their words.
_PROMPT = r"\b(inputs?|prompts?|messages?|request|conversation|text|payload|tokens)\b"
TOO_LONG = _any_of(
    r"context[ _](length|size|window|limit|overflow)|too many (input )?tokens|(model|sequence|prompt) length",
    rf"{_PROMPT}[^.]{{0,30}}\b(too (long|large|big)|longer than|exceed\w*\b[^.]{{0,30}}\b(token|length))",
    r"token (count|limit)|range of input length|reduce the length|max_new_tokens",
)
OVER_A_MINUTES_TOKENS = _any_of("request too large")  # it comes as a 429, though no wait would help
OUTPUT_LIMIT = _any_of(r"max_?(new_|completion_|output_?)?tokens", r"in the (completion|output)\b")
NO_CREDIT = _any_of(r"insufficient (account )?balance", "credits are depleted")
IMAGES = _any_of(r"image|\bvision|multi-?modal")
TOOLS = _any_of(
    r"schema|grammar|function_?declarations|\btools(\W?:|[.\[]\d)|too many (tools|functions)|is reserved"
)
TOO_MANY_TOOLS = _any_of("too long|too many|maximum|at most")
TEMPLATE = _any_of("roles must alternate|jinja|chat template")
MALFORMED_CALL = _any_of(
    r"(error parsing|failed to parse) (tool call|input at pos)|failed to call a function"
)
DETAIL_LENGTH = 300
READ_LENGTH = 2_000  # past that, an error is repeating the request


def explain(error: Exception, endpoint: Endpoint, spent: Usage, begun: bool) -> ModelError:
    """`spent` is what had been used by then, and `begun` whether the model had written anything."""
    fault = _sorted(error, endpoint, spent != Usage(), begun)
    if begun or fault.kind == "lost":  # otherwise it was turned away
        fault.usage = spent
    return fault


def _sorted(error: Exception, endpoint: Endpoint, opened: bool, begun: bool) -> ModelError:
    name, provider = endpoint.name, PROVIDERS[endpoint.provider]
    address = provider.url_setting
    status = getattr(error, "status_code", 0)
    said = detail(error, endpoint.key)
    if isinstance(error, api.ModelQuotaExceededError) or NO_CREDIT.search(said):
        return ModelError("refused", f"The account behind {name} is out of credit or quota: {said}")
    if is_too_long(error):
        return ModelError(
            "too_long", f"The conversation is too long for {name}. Start a new one, or send less."
        )
    if isinstance(error, api.ModelAPIError) and not begun and _is_busy(error, status):
        state = "is rate limiting requests" if status == 429 else "is having trouble"
        return ModelError("busy", f"{name} {state} ({status}: {said.rstrip('.')}).", error.retry_after)
    match error:
        case api.ModelAuthenticationError() if status != 403:  # a 403 may be about the region or the model
            key = " or ".join(provider.key_settings)
            return ModelError("refused", f"{name} did not accept the key ({status}). Check {key}.")
        case api.ModelNotFoundError() if endpoint.provider == "ollama":
            return ModelError("refused", f"{name} was not found. Run: ollama pull {endpoint.model}")
        case api.ModelNotFoundError():
            return ModelError("refused", f"{name} was not found. Check SAYSO_MODEL and {address}. ({said})")
        case api.ModelConnectionError() if not opened:
            settings = " and ".join([*proxies.in_use(), address])
            return ModelError("busy", f"{name} cannot be reached. Check the network and {settings}.")
        case api.ModelRequestRejectedError() | api.UserError() | api.ContentFilterError():
            return ModelError("refused", f"{name} refused the request: {said}")
        case api.ModelAPIError(in_stream=False) if status:
            return ModelError("refused", f"{name} refused the request ({status}): {said}")
        case api.ModelEmptyResponseError():  # as from a web page, or a server that cannot stream
            return ModelError("lost", f"{name} answered with no stream of events. Check {address}.")
        case _:
            return ModelError("lost", f"The answer from {name} broke off: {said}")


def is_rejection(error: Exception) -> bool:
    """Of something that the request holds. llama.cpp says so with a 500, and OpenRouter with a 404."""
    status, said = getattr(error, "status_code", 0), words(error)
    if isinstance(error, api.ModelQuotaExceededError | api.ModelAuthenticationError) or NO_CREDIT.search(
        said
    ):
        return False
    if status in (404, 500):
        return any(
            about.search(said) for about in ((IMAGES, TOOLS, TEMPLATE) if status == 500 else (IMAGES,))
        )
    return status in (400, 415, 422) or isinstance(error, api.UserError)


def is_too_long(error: Exception) -> bool:
    status, said = getattr(error, "status_code", 0), words(error)
    if isinstance(error, api.ModelContextWindowExceededError) or status == 413:
        return True
    if status == 429:
        return bool(OVER_A_MINUTES_TOKENS.search(said))
    return status in (0, 400, 422, 500) and bool(TOO_LONG.search(said)) and not TOOLS.search(said)


def is_about_the_output_limit(error: Exception) -> bool:
    """Which may also count against the context, or against a minute's allowance."""
    status, said = getattr(error, "status_code", 0), words(error)
    if status in (413, 429):
        return bool(OVER_A_MINUTES_TOKENS.search(said))
    return status in (400, 422) and bool(OUTPUT_LIMIT.search(said))


def is_about_its_own_cap(error: Exception) -> bool:
    return is_about_the_output_limit(error) and not is_too_long(error)


def is_about_a_malformed_call(error: Exception) -> bool:
    """The server could not read what its model wrote."""
    failed = getattr(error, "provider_error_code", None) == "tool_use_failed"
    return failed or bool(MALFORMED_CALL.search(words(error)))


def _is_busy(error: api.ModelAPIError, status: int) -> bool:
    if error.in_stream:  # a provider may open the stream, and only then turn the request away
        return isinstance(error, api.ModelRateLimitError | api.ModelUnavailableError)
    return status in (408, 409, 429) or status >= 500


def detail(error: Exception, key: str) -> str:
    return (words(error).replace(key, "[key]") if key else words(error))[:DETAIL_LENGTH]


def words(error: Exception) -> str:
    said = getattr(error, "body", None)
    if not said or str(said).lstrip().startswith("<"):  # a proxy's page is no use in a chat
        said = responses.get(getattr(error, "status_code", 0), str(error))
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message")):
        said = inner
    return " ".join(str(said).split())[:READ_LENGTH]
