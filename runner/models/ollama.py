"""Ollama drops the start of a prompt that is longer than its context, and says nothing. This notices."""

from collections.abc import Callable

from openai import APIConnectionError, APIError, AsyncOpenAI

from ..contracts.model import ModelError, Reply, Request
from .api import ApiModel
from .endpoint import Endpoint
from .usage import estimate_input

LOOKUP_SECONDS = 5
SMALLEST_CONTEXT = 2_048
FULL = 0.95  # it drops whole messages, so what is left of a prompt need not fill the context


class PerhapsOllama:
    """Any compatible server may be one. Another kind is asked once."""

    announces_sending = True

    def __init__(self, endpoint: Endpoint, model: ApiModel, sdk: AsyncOpenAI) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._model = model
        self._sdk = sdk
        self._is_another = False

    @property
    def reasons(self) -> bool:
        return self._model.reasons

    async def ask(self, request: Request, on_text: Callable[[str], None], extra_body: object = None) -> Reply:
        reply = await self._model.ask(request, on_text, extra_body)
        needed = max(estimate_input(request), reply.usage.input / FULL)
        if needed > SMALLEST_CONTEXT and (context := await self._context()) and needed > context:
            raise ModelError(
                "too_long",
                f"The conversation is too long for the {context:,} tokens that Ollama gives "
                f"{self._endpoint.model}. Start Ollama with a larger OLLAMA_CONTEXT_LENGTH.",
                usage=reply.usage,
            )
        return reply

    async def _context(self) -> int | None:
        """Ollama tells it only while the model is loaded, and not for one in its cloud."""
        if self._is_another:
            return None
        url = f"{self._endpoint.url.rstrip('/').removesuffix('/v1')}/api/ps"
        try:
            loaded = await self._sdk.get(url, cast_to=object, options={"timeout": LOOKUP_SECONDS})
        except APIConnectionError:
            return None
        except (APIError, ValueError):
            loaded = None
        if not isinstance(loaded, dict) or not isinstance(loaded.get("models"), list):
            self._is_another = self._endpoint.provider != "ollama"
            return None
        ours = self._endpoint.model.lower()
        for model in loaded["models"]:
            match model:
                case {"name": str(name), "context_length": int(n)} if name.lower() in (
                    ours,
                    f"{ours}:latest",
                ):
                    return n
        return None
