"""What `init` and `doctor` share: the check of a model, and running checks and showing what they find."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping
from dataclasses import replace

from ...runner.contracts.errors import NotDownloaded, SetupError
from ...runner.contracts.model import ModelError, Request, Said, ToolSpec
from ...runner.contracts.platform import Finding
from ...runner.contracts.redact import Redactor
from ...runner.contracts.text import visible
from ...runner.service import PROVIDERS, open_model, resolve

CHECK_SECONDS = 180  # a local model has to load first
PROBE = Request(
    "You are an assistant with tools.",
    [Said("Get the current weather in Paris.")],
    [
        ToolSpec(
            "get_weather",
            "Get the current weather in a city.",
            {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
        )
    ],
    max_tokens=2_048,  # room to reason first
)


async def model(id: str, setting: str, name: str | None, variables: Mapping[str, str]) -> list[Finding]:
    """Has the model call a tool. It downloads nothing."""
    try:
        endpoint = resolve(name, variables)
    except SetupError as error:
        return [Finding(id, "fault", str(error), setting, "Run sayso init, or correct it by hand.")]
    provider = PROVIDERS[endpoint.provider]
    try:
        async with open_model(name, {**variables, "HF_HUB_OFFLINE": "1"}) as opened:
            reply = await opened.ask(PROBE, lambda text: None)
    except NotDownloaded:
        detail = f"{endpoint.name} is not downloaded yet, so it was not tried."
        return [Finding(id, "warning", detail, setting, "sayso run downloads it. Then check again.")]
    except SetupError as error:
        return [Finding(id, "fault", str(error), setting, "Put that right, or choose another model.")]
    except ModelError as error:
        if error.kind == "refused":
            suspects, fix = provider.key_settings[:1], "Check the key, its credit and the model's name."
        else:
            suspects, fix = (provider.url_setting,), "Check the address and the network, or try again later."
        return [Finding(id, "fault", str(error), ", ".join(filter(None, [*suspects, setting])), fix)]
    answers = Finding(id, "ok", f"{endpoint.name} answers.")
    if any(c.name == "get_weather" and isinstance(c.args, dict) and "city" in c.args for c in reply.calls):
        return [answers, Finding(f"{id} tools", "ok", "It called a tool when asked to.")]
    fix = "Choose a model that calls tools, or turn tool calling on in its server."
    return [answers, Finding(f"{id} tools", "fault", "Asked to call a tool, it did not.", setting, fix)]


async def together(checks: Mapping[str, Awaitable[list[Finding]]]) -> list[Finding]:
    """Run checks side by side. One that breaks or hangs is a fault under its key, and spoils no other."""

    async def guarded(id: str) -> list[Finding]:
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                return await checks[id]
        except Exception as error:
            fix = "Check its address and settings, and try again."
            return [Finding(id, "fault", f"The check broke off: {type(error).__name__} {error}", id, fix)]

    return [finding for found in await asyncio.gather(*map(guarded, checks)) for finding in found]


def cleaned(findings: Iterable[Finding], redact: Redactor) -> list[Finding]:
    """A server's words may quote a secret, or hold a terminal's control codes."""
    return [replace(finding, detail=visible(redact(finding.detail))) for finding in findings]


def show(findings: Iterable[Finding]) -> None:
    for finding in findings:
        label = finding.status if finding.status == "ok" else finding.status.upper()
        print(f"{label:8}{finding.id}: {finding.detail}")
        if finding.fix:
            print(f"{'':8}Setting: {finding.setting}\n{'':8}Fix: {finding.fix}")
