"""A provider's failures, sorted by what the runner should do and worded for a person."""

import re

from pydantic_ai import exceptions as api

from ..model import ModelError
from .endpoint import PROVIDERS, Endpoint

# Compatible servers have no common code for it.
TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long|too many tokens", re.IGNORECASE)
IMAGES = re.compile(r"image|\bvision|multi-?modal", re.IGNORECASE)
DETAIL_LENGTH = 300


def explain(error: Exception, endpoint: Endpoint) -> ModelError:
    name, provider = endpoint.name, PROVIDERS[endpoint.provider]
    address = provider.url_setting or "the model's log"
    status = getattr(error, "status_code", 0)
    detail = _detail(error, endpoint.key)
    match error:
        case api.ModelQuotaExceededError():
            return ModelError("refused", f"The account behind {name} is out of credit. Top it up. ({detail})")
        case api.ModelAuthenticationError():
            key = " or ".join(provider.key_settings)
            return ModelError("refused", f"{name} did not accept the key ({status}). Check {key}.")
        case api.ModelNotFoundError():
            fix = f"Run: ollama pull {endpoint.model}" if endpoint.provider == "ollama" else ""
            return ModelError(
                "refused", f"{name} was not found. {fix or f'Check SAYSO_MODEL and {address}.'}"
            )
        case _ if (
            isinstance(error, api.ModelContextWindowExceededError)
            or status == 413
            or (status in (400, 422) and TOO_LONG.search(detail))
        ):
            return ModelError(
                "too_long", f"The conversation is too long for {name}. Start a new one, or send less."
            )
        case api.ModelConnectionError(phase="connect" | "pool"):
            return ModelError("busy", f"{name} cannot be reached. Check the network and {address}.")
        case api.ModelAPIError(in_stream=False) if status in (408, 409, 429) or status >= 500:
            state = "is rate limiting requests" if status == 429 else "is having trouble"
            return ModelError("busy", f"{name} {state} ({status}: {detail}).", error.retry_after)
        case api.ModelRequestRejectedError() | api.UserError() | api.ContentFilterError():
            return ModelError("refused", f"{name} refused the request: {detail}")
        case api.ModelAPIError(in_stream=False) if status:
            return ModelError("refused", f"{name} refused the request ({status}): {detail}")
        case _:
            return ModelError("lost", f"The answer from {name} broke off: {detail}")


def is_about_images(error: Exception) -> bool:
    """The model cannot see, or cannot read this picture. llama.cpp says so with a 500."""
    refused = isinstance(error, api.ModelHTTPError) and error.status_code in (400, 404, 415, 422, 500)
    return (refused or isinstance(error, api.UserError)) and bool(IMAGES.search(_detail(error, "")))


def _detail(error: Exception, key: str) -> str:
    said = getattr(error, "body", None) or str(error)
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message")):
        said = inner
    text = str(said).replace(key, "[key]") if key else str(said)
    return " ".join(text.split())[:DETAIL_LENGTH]
