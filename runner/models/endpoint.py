"""What SAYSO_MODEL and the environment mean. Cheap to import, so settings can be checked at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..contracts.errors import SetupError


@dataclass(frozen=True)
class Provider:
    url_setting: str = ""
    url: str = ""
    key_settings: tuple[str, ...] = ()
    default_model: str = ""  # only hosted providers have one, and only they insist on a key
    tools: tuple[str, ...] = ()
    reasons: bool = False  # its models do so unasked


PROVIDERS = {
    "anthropic": Provider(
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        "claude-sonnet-4-6",
        ("web_search", "web_fetch", "code_execution", "tool_search"),
    ),
    "openai": Provider(
        "OPENAI_BASE_URL",
        "https://api.openai.com/v1",
        ("OPENAI_API_KEY",),
        "gpt-5.6-terra",
        ("web_search", "code_execution", "tool_search"),
        reasons=True,
    ),
    "google": Provider(
        "GOOGLE_BASE_URL",
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "gemini-3.8-flash",
        ("web_search", "web_fetch", "code_execution"),
        reasons=True,
    ),
    "ollama": Provider("OLLAMA_BASE_URL", "http://localhost:11434/v1", ("OLLAMA_API_KEY",)),
    "compatible": Provider("SAYSO_MODEL_URL", "", ("SAYSO_MODEL_KEY",)),
    "local": Provider(),
}
PREFIXES = ("anthropic", "openai", "google", "ollama", "local")


@dataclass(frozen=True)
class Endpoint:
    name: str  # as in SAYSO_MODEL
    provider: str
    model: str
    url: str = ""
    key: str = field(default="", repr=False)
    tools: tuple[str, ...] = ()


def resolve(name: str | None, env: Mapping[str, str], provider_tools: Sequence[str] = ()) -> Endpoint:
    name = (name or "").strip() or _default_name(env)
    kind, model = _split(name, env)
    provider = PROVIDERS[kind]
    key = _key(provider, env)
    if provider.default_model and not key:
        raise SetupError(f"The model {name} needs a key. Set {provider.key_settings[0]}.")
    if not (key.isascii() and key.isprintable()):
        raise SetupError(f"{provider.key_settings[0]} holds characters that no key has. Paste it again.")
    url = env.get(provider.url_setting, "").strip() or provider.url
    if kind != "local" and not _is_http(url):
        raise SetupError(f"{provider.url_setting} must be an address that starts with http:// or https://.")
    if kind == "ollama":  # Ollama's own tools, and most others, take the address without it
        url = url.rstrip("/").removesuffix("/v1") + "/v1"
    for tool in provider_tools:
        if tool not in provider.tools:
            offered = ", ".join(provider.tools) or "none"
            raise SetupError(f"The provider of {name} does not run {tool!r}. Its provider tools: {offered}.")
    return Endpoint(name, kind, model, url, key, tuple(dict.fromkeys(provider_tools)))


def _default_name(env: Mapping[str, str]) -> str:
    if env.get("SAYSO_MODEL_URL"):
        raise SetupError("SAYSO_MODEL_URL is set, so set SAYSO_MODEL to the name of a model served there.")
    for kind, provider in PROVIDERS.items():
        if provider.default_model and _key(provider, env):
            return f"{kind}:{provider.default_model}"
    return "local"


def _split(name: str, env: Mapping[str, str]) -> tuple[str, str]:
    prefix, _, model = name.partition(":")
    if name == "local" or (prefix in PREFIXES and model):
        return prefix, model
    if env.get("SAYSO_MODEL_URL"):
        return "compatible", name  # which may hold a colon of its own, as qwen3:8b does
    raise SetupError(
        f"SAYSO_MODEL={name!r} is not a form sayso knows. Use anthropic:NAME, openai:NAME, google:NAME, "
        "ollama:NAME, local or local:REPO-OR-FILE, or a bare name together with SAYSO_MODEL_URL."
    )


def _key(provider: Provider, env: Mapping[str, str]) -> str:
    return next((key for setting in provider.key_settings if (key := env.get(setting, "").strip())), "")


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
