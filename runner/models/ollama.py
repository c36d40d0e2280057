"""Ollama drops the start of a prompt that is longer than its context, and says nothing. This notices."""

from collections.abc import Callable

from openai import APIError, AsyncOpenAI

from ..model import Model, ModelError, Reply, Request
from .endpoint import Endpoint
from .usage import estimate_input

LOOKUP_SECONDS = 5


class OllamaModel:
    def __init__(self, endpoint: Endpoint, model: Model, sdk: AsyncOpenAI) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._model = model
        self._sdk = sdk

    async def ask(self, request: Request, on_text: Callable[[str], None]) -> Reply:
        reply = await self._model.ask(request, on_text)
        sent = estimate_input(request)
        if sent > reply.usage.input and (context := await self._context()) and sent > context:
            raise ModelError(
                "too_long",
                f"The conversation is too long for the {context:,} tokens that Ollama gives "
                f"{self._endpoint.model}. Start Ollama with a larger OLLAMA_CONTEXT_LENGTH.",
                usage=reply.usage,
            )
        return reply

    async def _context(self) -> int | None:
        """Ollama tells it only while the model is loaded, and not for one in its cloud."""
        url = f"{self._endpoint.url.removesuffix('/v1')}/api/ps"
        try:
            loaded = await self._sdk.get(url, cast_to=object, options={"timeout": LOOKUP_SECONDS})
        except APIError:
            return None
        names = (self._endpoint.model, f"{self._endpoint.model}:latest")
        match loaded:
            case {"models": list(models)}:
                return next((each.get("context_length") for each in models if each["name"] in names), None)
        return None
