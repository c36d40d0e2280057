"""`sayso init`: asks for a model and platforms, checks each live, and writes `.env`."""

import importlib
import logging
import os
import re
import sys
from argparse import ArgumentParser
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from prompt_toolkit import PromptSession

from ...adapters.findings import Finding
from ...runner.errors import SetupError
from ...runner.models.endpoint import PREFIXES, PROVIDERS, resolve
from ...runner.redact import SECRET_NAME, Redactor, secrets_in
from ..environment import Environment
from ..files import read_env, validated
from . import live_checks
from .env_file import update_env

FILE = Path(".env")
TOKENS = {
    "telegram": ("TELEGRAM_BOT_TOKEN",),
    "slack": ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"),
    "discord": ("DISCORD_BOT_TOKEN",),
}
# A fault in one of these is a fault in an answer. Any other is put right on the platform.
ANSWERED = {"answer", "model", "telegram token", "slack bot token", "slack app token", "discord token"}

Values = dict[str, str]


async def init(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Answers may be piped in, one to a line. An empty answer takes what is in brackets."
    parser.parse_args(argv)
    logging.basicConfig(handlers=[logging.NullHandler()])  # a library's log is not redacted
    known = _known()
    print(f"This writes {FILE.absolute()}. Press Enter to take what is in brackets.\n")
    findings = await _step(_ask_model, _check_model)

    print()
    on = [platform for platform, names in TOKENS.items() if names[0] in known]
    chosen = await _choose("Platforms", [*TOKENS, "none"], " ".join(on) or "telegram", several=True)
    for platform in (name for name in chosen if name in TOKENS):
        print(f"\n{importlib.import_module(f'...adapters.{platform}.checkup', __package__).GUIDE}")
        findings += await _step(partial(_ask_values, TOKENS[platform]), partial(_check_platform, platform))

    print(f"\nSaved {FILE}, which only you can read.")
    if any(finding.status == "fault" for finding in findings):
        print("Put the faults above right. sayso doctor checks them again.")
    print("Next: sayso run")
    if "SAYSO_OWNERS" not in known:
        print("Until there is an owner, it prints a code. Send that to the bot, and you are the owner.")
    return 0


def _known() -> Values:
    saved = {name.upper(): value for name, value in read_env(FILE).items()} if FILE.exists() else {}
    return {name: value.strip() for name, value in (saved | dict(os.environ)).items() if value.strip()}


async def _step(
    ask: Callable[[], Awaitable[Values]], check: Callable[[Values], Awaitable[list[Finding]]]
) -> list[Finding]:
    """Ask, check and save, so that giving up later loses none of it."""
    while True:
        given = await ask()
        variables = _known() | given
        try:
            findings = await check(variables)
        except SetupError as error:
            findings = [Finding("answer", "fault", str(error))]
        live_checks.show(live_checks.cleaned(findings, Redactor(secrets_in(variables))))
        faults = {finding.id for finding in findings if finding.status == "fault"}
        if not faults & ANSWERED:
            break
        if not sys.stdin.isatty():  # asking again would send the next line's secret to the wrong place
            raise SetupError("That answer was not saved. Correct it, and run sayso init again.")
        options = ["again", "skip"] if "answer" in faults else ["again", "skip", "save"]
        [choice] = await _choose("What now", options, "again")
        if choice == "skip":
            return []
        if choice == "save":
            break
    update_env(FILE, given)
    for name, value in given.items():
        if os.environ.get(name, value) != value:
            print(f"{name} is also set in the environment, which wins. Unset it there.")
    return findings


async def _ask_model() -> Values:
    known = _known()
    try:
        now = resolve(known.get("SAYSO_MODEL"), known)
    except SetupError:
        now = resolve("local", {})
    print("local needs no key, and runs on this machine. compatible is any OpenAI-compatible server.")
    [kind] = await _choose("Model provider", [*PREFIXES, "compatible"], now.provider)
    provider = PROVIDERS[kind]
    if kind == "local":
        return {"SAYSO_MODEL": now.name if now.provider == kind else kind}
    name = await _ask("Model name", now.model if now.provider == kind else provider.default_model)
    if Redactor()(name) != name or name.startswith("sk-"):
        raise SetupError("That looks like a key, not a model's name. The key is asked for after the name.")
    name = name if kind == "compatible" else f"{kind}:{name.removeprefix(f'{kind}:')}"
    key = next((each for each in provider.key_settings if each in known), provider.key_settings[0])
    needs = {"compatible": [provider.url_setting, key], "ollama": [provider.url_setting]}.get(kind, [key])
    return {"SAYSO_MODEL": name} | await _ask_values(needs)


async def _check_model(variables: Values) -> list[Finding]:
    if resolve(name := variables["SAYSO_MODEL"], variables).provider != "local":
        return await live_checks.together(
            {"model": live_checks.model("model", "SAYSO_MODEL", name, variables)}
        )
    if not find_spec("xllamacpp"):
        fix = 'In the sayso checkout, run: pip install ".[local]"'
        return [Finding("local model", "fault", "It needs an extra.", "The local extra", fix)]
    return [Finding("local model", "ok", "The first start downloads it.")]


async def _check_platform(platform: str, variables: Values) -> list[Finding]:
    if missing := [name for name in TOKENS[platform] if name not in variables]:
        raise SetupError(f"{missing[0]} is needed.")
    fields = (field for field in Environment.model_fields if field.startswith(platform))
    own = {field: variables[field.upper()] for field in fields if field.upper() in variables}
    return await live_checks.platforms(validated(Environment, own, platform))


async def _ask_values(names: Sequence[str]) -> Values:
    """Only what is typed, so that a secret from the environment is never copied into the file."""
    known, given = _known(), {}
    usual = {provider.url_setting: provider.url for provider in PROVIDERS.values()}
    for name in names:
        hint = "keep" if name in known else usual.get(name, "")
        answer = await _ask(name, hint, secret=bool(SECRET_NAME.search(name)))
        if answer != hint:
            given[name] = answer
    return given


async def _choose(question: str, options: Sequence[str], default: str, several: bool = False) -> list[str]:
    while True:
        words = re.findall(r"[^,\s]+", (await _ask(f"{question} ({', '.join(options)})", default)).lower())
        if words and set(words) <= set(options) and (several or len(words) == 1):
            return list(dict.fromkeys(words))
        # The answer is not quoted: it may be a secret on the wrong line.
        complaint = f"{question}: choose {'from' if several else 'one of'} {', '.join(options)}."
        if not sys.stdin.isatty():
            raise SetupError(complaint)
        print(complaint)


async def _ask(question: str, default: str, secret: bool = False) -> str:
    prompt = f"{question} [{default}]: " if default else f"{question}: "
    try:
        if sys.stdin.isatty():
            answer = await PromptSession[str]().prompt_async(prompt, is_password=secret)
        else:
            print(prompt, flush=True)
            answer = input()
    except EOFError:
        raise SetupError(f"The answers ended before this question: {question}") from None
    return answer.strip().strip("\"'") or default
