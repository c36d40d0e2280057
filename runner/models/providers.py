"""How each provider's client is set up. None retries: the runner does, and records each attempt."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from pydantic_ai.models import Model as Client
from pydantic_ai.settings import ModelSettings

from ..errors import import_extra
from ..model import Model
from .api import ApiModel
from .endpoint import PROVIDERS, Endpoint

NO_KEY = "none"  # given none at all, the SDK would send OPENAI_API_KEY to somebody else's server


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[Model]:
    async with OPENERS[endpoint.provider](endpoint) as client:
        yield ApiModel(endpoint, client)


@asynccontextmanager
async def _anthropic(endpoint: Endpoint) -> AsyncIterator[Client]:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    # The first mark serves every conversation; the second, the next step of this one.
    settings = AnthropicModelSettings(anthropic_cache_instructions=True, anthropic_cache_messages=True)
    async with AsyncAnthropic(api_key=endpoint.key, base_url=endpoint.url, max_retries=0) as sdk:
        yield AnthropicModel(
            endpoint.model, provider=AnthropicProvider(anthropic_client=sdk), settings=settings
        )


@asynccontextmanager
async def _openai(endpoint: Endpoint) -> AsyncIterator[Client]:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.providers.openai import OpenAIProvider

    # Responses, since OpenAI's reasoning models refuse tools over Chat Completions.
    settings = OpenAIResponsesModelSettings(openai_store=False)
    async with AsyncOpenAI(api_key=endpoint.key, base_url=endpoint.url, max_retries=0) as sdk:
        yield OpenAIResponsesModel(
            endpoint.model, provider=OpenAIProvider(openai_client=sdk), settings=settings
        )


@asynccontextmanager
async def _google(endpoint: Endpoint) -> AsyncIterator[Client]:
    import_extra("google.genai", "google")
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    async with GoogleProvider(api_key=endpoint.key, base_url=endpoint.url) as provider:
        yield GoogleModel(endpoint.model, provider=provider)


@asynccontextmanager
async def chat_completions(
    endpoint: Endpoint, settings: ModelSettings | None = None
) -> AsyncIterator[Client]:
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    profile = OpenAIModelProfile(
        # Otherwise a stream that ends early would pass for a whole answer.
        openai_chat_streaming_requires_finish_reason=True,
        # Many servers ignore that newer name, which would lift the cap on output.
        openai_chat_supports_max_completion_tokens=endpoint.url.startswith(PROVIDERS["openai"].url),
        openai_supports_strict_tool_definition=False,
    )
    http = DefaultAsyncHttpxClient(trust_env=endpoint.provider != "local")  # no proxy can reach our child
    key = endpoint.key or NO_KEY
    async with AsyncOpenAI(api_key=key, base_url=endpoint.url, max_retries=0, http_client=http) as sdk:
        provider = (
            OllamaProvider(openai_client=sdk)
            if endpoint.provider == "ollama"
            else OpenAICompatibleProvider(endpoint.provider, openai_client=sdk)
        )
        yield OpenAIChatModel(endpoint.model, provider=provider, profile=profile, settings=settings)


OPENERS: dict[str, Callable[[Endpoint], AbstractAsyncContextManager[Client]]] = {
    "anthropic": _anthropic,
    "openai": _openai,
    "google": _google,
    "ollama": chat_completions,
    "compatible": chat_completions,
}
