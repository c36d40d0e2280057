"""A provider's failures, sorted by what the runner should do and worded for a person."""

import re
from http.client import responses

from pydantic_ai import exceptions as api

from ..model import ModelError, Usage
from .endpoint import PROVIDERS, Endpoint

# Told apart only by their words. Some come as a 429, though no wait would help.
TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|prompt is too long|too many tokens", re.IGNORECASE
)
OVER_A_MINUTES_TOKENS = re.compile(r"request too large", re.IGNORECASE)
NO_CREDIT = re.compile(r"insufficient (account )?balance|credits are depleted", re.IGNORECASE)
IMAGES = re.compile(r"image|\bvision|multi-?modal", re.IGNORECASE)
DETAIL_LENGTH = 300


def explain(error: Exception, endpoint: Endpoint, spent: Usage, begun: bool) -> ModelError:
    """`spent` is what had been used by then, and `begun` whether the model had written anything."""
    fault = _sorted(error, endpoint, spent != Usage(), begun)
    if begun or fault.kind == "lost":  # otherwise it was turned away
        fault.usage = spent
    return fault


def _sorted(error: Exception, endpoint: Endpoint, opened: bool, begun: bool) -> ModelError:
    name, provider = endpoint.name, PROVIDERS[endpoint.provider]
    address = provider.url_setting or "the model's log"
    status = getattr(error, "status_code", 0)
    detail = _detail(error, endpoint.key)
    if isinstance(error, api.ModelQuotaExceededError) or NO_CREDIT.search(detail):
        return ModelError("refused", f"The account behind {name} is out of credit or quota: {detail}")
    if _is_too_long(error, status, detail):
        return ModelError(
            "too_long", f"The conversation is too long for {name}. Start a new one, or send less."
        )
    if isinstance(error, api.ModelAPIError) and not begun and _is_busy(error, status):
        state = "is rate limiting requests" if status == 429 else "is having trouble"
        return ModelError("busy", f"{name} {state} ({status}: {detail.rstrip('.')}).", error.retry_after)
    match error:
        case api.ModelAuthenticationError() if status != 403:  # a 403 may be about the region or the model
            key = " or ".join(provider.key_settings)
            return ModelError("refused", f"{name} did not accept the key ({status}). Check {key}.")
        case api.ModelNotFoundError() if endpoint.provider == "ollama":
            return ModelError("refused", f"{name} was not found. Run: ollama pull {endpoint.model}")
        case api.ModelNotFoundError():
            return ModelError("refused", f"{name} was not found. Check SAYSO_MODEL and {address}. ({detail})")
        case api.ModelConnectionError() if not opened:
            return ModelError("busy", f"{name} cannot be reached. Check the network and {address}.")
        case api.ModelRequestRejectedError() | api.UserError() | api.ContentFilterError():
            return ModelError("refused", f"{name} refused the request: {detail}")
        case api.ModelAPIError(in_stream=False) if status:
            return ModelError("refused", f"{name} refused the request ({status}): {detail}")
        case api.ModelEmptyResponseError():  # as from a web page, or a server that cannot stream
            return ModelError("lost", f"{name} answered with no stream of events. Check {address}.")
        case _:
            return ModelError("lost", f"The answer from {name} broke off: {detail}")


def is_about_images(error: Exception) -> bool:
    """The model cannot see, or cannot read this picture. llama.cpp says so with a 500."""
    refused = isinstance(error, api.ModelHTTPError) and error.status_code in (400, 404, 415, 422, 500)
    return (refused or isinstance(error, api.UserError)) and bool(IMAGES.search(_detail(error, "")))


def _is_too_long(error: Exception, status: int, detail: str) -> bool:
    if isinstance(error, api.ModelContextWindowExceededError) or status == 413:
        return True
    if status == 429:
        return bool(OVER_A_MINUTES_TOKENS.search(detail))
    return status in (400, 422) and bool(TOO_LONG.search(detail))


def _is_busy(error: api.ModelAPIError, status: int) -> bool:
    if error.in_stream:  # a provider may open the stream, and only then turn the request away
        return isinstance(error, api.ModelRateLimitError | api.ModelUnavailableError)
    return status in (408, 409, 429) or status >= 500


def _detail(error: Exception, key: str) -> str:
    said = getattr(error, "body", None)
    if not said or str(said).lstrip().startswith("<"):  # a proxy's page is no use in a chat
        said = responses.get(getattr(error, "status_code", 0), str(error))
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message")):
        said = inner
    text = str(said).replace(key, "[key]") if key else str(said)
    return " ".join(text.split())[:DETAIL_LENGTH]
