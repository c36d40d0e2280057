"""How each provider's client is set up. None retries: the runner does, and records each attempt."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TYPE_CHECKING, Any

from pydantic_ai.settings import ModelSettings

from ..contracts.errors import needs_extra
from ..contracts.model import Model
from .api import ApiModel
from .endpoint import PROVIDERS, Endpoint
from .sending import announce

if TYPE_CHECKING:
    from openai import AsyncOpenAI

NO_KEY = "none"  # given none at all, the SDK would send OPENAI_API_KEY to somebody else's server


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[Model]:
    async with OPENERS[endpoint.provider](endpoint) as model:
        yield model


@asynccontextmanager
async def _anthropic(endpoint: Endpoint) -> AsyncIterator[Model]:
    from anthropic import AsyncAnthropic, DefaultAsyncHttpxClient
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    # The first mark serves every conversation; the second, the next step of this one.
    settings = AnthropicModelSettings(anthropic_cache_instructions=True, anthropic_cache_messages=True)
    http = DefaultAsyncHttpxClient(event_hooks=_hooks())
    async with AsyncAnthropic(
        api_key=endpoint.key, base_url=endpoint.url, max_retries=0, http_client=http
    ) as sdk:
        provider = AnthropicProvider(anthropic_client=sdk)
        yield ApiModel(endpoint, AnthropicModel(endpoint.model, provider=provider, settings=settings))


@asynccontextmanager
async def _openai(endpoint: Endpoint) -> AsyncIterator[Model]:
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.providers.openai import OpenAIProvider

    # Responses, since OpenAI's reasoning models refuse tools over Chat Completions.
    settings = OpenAIResponsesModelSettings(openai_store=False)
    async with _openai_sdk(endpoint) as sdk:
        provider = OpenAIProvider(openai_client=sdk)
        yield ApiModel(endpoint, OpenAIResponsesModel(endpoint.model, provider=provider, settings=settings))


@asynccontextmanager
async def _google(endpoint: Endpoint) -> AsyncIterator[Model]:
    with needs_extra("google"):
        import google.genai  # noqa: F401
    import httpx2
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    async with httpx2.AsyncClient(event_hooks=_hooks(), timeout=httpx2.Timeout(600, connect=5)) as http:
        provider = GoogleProvider(api_key=endpoint.key, base_url=endpoint.url, http_client=http)
        yield ApiModel(endpoint, GoogleModel(endpoint.model, provider=provider))


@asynccontextmanager
async def _any_server(endpoint: Endpoint) -> AsyncIterator[Model]:
    from .ollama import PerhapsOllama

    async with _openai_sdk(endpoint) as sdk:
        yield PerhapsOllama(endpoint, _chat_completions(endpoint, sdk), sdk)


@asynccontextmanager
async def compatible(endpoint: Endpoint, settings: ModelSettings | None = None) -> AsyncIterator[ApiModel]:
    async with _openai_sdk(endpoint) as sdk:
        yield _chat_completions(endpoint, sdk, settings)


def _hooks() -> dict[str, list[Callable[..., Any]]]:
    return {"request": [announce]}


def _openai_sdk(endpoint: Endpoint) -> "AsyncOpenAI":
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient

    # No proxy can reach our child.
    http = DefaultAsyncHttpxClient(trust_env=endpoint.provider != "local", event_hooks=_hooks())
    return AsyncOpenAI(api_key=endpoint.key or NO_KEY, base_url=endpoint.url, max_retries=0, http_client=http)


def _chat_completions(
    endpoint: Endpoint, sdk: "AsyncOpenAI", settings: ModelSettings | None = None
) -> ApiModel:
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    from .chunks import ChatModel

    profile = OpenAIModelProfile(
        # Otherwise a stream that ends early would pass for a whole answer.
        openai_chat_streaming_requires_finish_reason=True,
        # Some servers put a running total in every chunk, and some count reasoning in the total alone.
        openai_chat_streaming_repeats_usage_totals=True,
        openai_chat_completion_tokens_omit_reasoning=True,
        # Many servers ignore that newer name, which would lift the cap on output.
        openai_chat_supports_max_completion_tokens=endpoint.url.startswith(PROVIDERS["openai"].url),
        openai_supports_strict_tool_definition=False,
    )
    provider = (
        OllamaProvider(openai_client=sdk)
        if endpoint.provider == "ollama"
        else OpenAICompatibleProvider(endpoint.provider, openai_client=sdk)
    )
    client = ChatModel(endpoint.model, provider=provider, profile=profile, settings=settings)
    return ApiModel(endpoint, client)


OPENERS: dict[str, Callable[[Endpoint], AbstractAsyncContextManager[Model]]] = {
    "anthropic": _anthropic,
    "openai": _openai,
    "google": _google,
    "ollama": _any_server,
    "compatible": _any_server,
}
