"""`sayso init`: asks for a model and platforms, checks each live, and writes `.env`."""

import logging
import os
import re
import sys
from argparse import ArgumentParser
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from importlib.util import find_spec

from prompt_toolkit import PromptSession
from pydantic import SecretStr

from ...runner.contracts.errors import SetupError
from ...runner.contracts.platform import Finding, Platform
from ...runner.contracts.redact import SECRET_NAME, Redactor, secrets_in
from ...runner.service import PREFIXES, PROVIDERS, resolve
from ..env_file import update_env
from ..environment import FILE, in_force, read_saved
from ..platforms import from_variables, installed, is_on, secrets_of, variables_of
from . import live_checks

Values = dict[str, str]
Check = Callable[[Values], Awaitable[list[Finding]]]


async def init(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Answers may be piped in, one to a line. An empty answer takes what is in brackets."
    parser.parse_args(argv)
    logging.basicConfig(handlers=[logging.NullHandler()])  # a library's log is not redacted
    known, offered = _known(), {name: each for name, each in installed().items() if not each.in_toml}
    print(f"This writes {FILE.absolute()}. Press Enter to take what is in brackets.\n")
    print("local needs no key, and runs on this machine. compatible is any OpenAI-compatible server.")
    findings = await _step("model", _ask_model, _check_model)

    print("\nName one platform or several.")
    on = [name for name, platform in offered.items() if is_on(platform, known)]
    chosen = await _choose("Platforms", [*offered, "none"], " ".join(on) or next(iter(offered)), several=True)
    for platform in (offered[name] for name in chosen if name in offered):
        print(f"\n{platform.guide}\nOnce the bot runs, {platform.command_prefix}help lists its commands.")
        findings += await _step(platform.name, partial(_ask_tokens, platform), partial(_check, platform))

    if not findings:
        print("\nNothing was saved.")
        return 0
    print(f"\nSaved {FILE}, which only you can read.")
    if any(finding.status == "fault" for finding in findings):
        print("Put the faults above right. sayso doctor checks them again.")
    if not any(is_on(platform, _known()) for platform in offered.values()):
        print("No platform is on. Next: sayso chat")
        return 0
    print("Next: sayso run")
    if "SAYSO_OWNERS" not in known:
        print("Until there is an owner, it prints a code. Send that to the bot, and you are the owner.")
    return 0


def _is_wrong_answer(subject: str, finding: Finding) -> bool:
    """Any other fault is put right on the platform."""
    ours = finding.id == subject or finding.setting.startswith(f"{subject.upper()}_")
    return finding.status == "fault" and ours


def _known() -> Values:
    return in_force(read_saved())


async def _step(subject: str, ask: Callable[[Values], Awaitable[Values]], check: Check) -> list[Finding]:
    """Ask, check and save, so that giving up later loses none of it. `ask` is given the last try."""
    given: Values = {}
    while True:
        given = await ask(given)
        findings, choice = await _tried(subject, check, _known() | given)
        if choice == "skip":
            return []
        if choice == "save":
            break
    update_env(FILE, given)
    for name, value in given.items():
        if os.environ.get(name, value) != value:
            print(f"{name} is also set in the environment, which wins. Unset it there.")
    return findings


async def _tried(subject: str, check: Check, variables: Values) -> tuple[list[Finding], str]:
    """What the check found, and whether to save, retry or skip."""
    redact = Redactor(secrets_in(variables))
    try:
        findings = await check(variables)
    except SetupError as error:
        print(redact(str(error)))
        findings, options = [], ["retry", "skip"]
    else:
        live_checks.show(live_checks.cleaned(findings, redact))
        if not any(_is_wrong_answer(subject, finding) for finding in findings):
            return findings, "save"
        options = ["retry", "skip", "save"]
    if not sys.stdin.isatty():  # asking again would send the next line's secret to the wrong place
        raise SetupError("That answer was not saved. Correct it, and run sayso init again.")
    [choice] = await _choose("That did not pass. What now", options, "retry")
    return findings, choice


async def _ask_model(last_try: Values) -> Values:
    present_kind, present_name = _present_model(_known() | last_try)
    [kind] = await _choose("Model provider", [*PREFIXES, "compatible"], present_kind)
    provider = PROVIDERS[kind]
    name = present_name if kind == present_kind else provider.default_model
    if kind == "local":
        return {"SAYSO_MODEL": f"local:{name}" if name else "local"}
    name = await _ask_model_name(name)
    key = next((each for each in provider.key_settings if each in _known()), provider.key_settings[0])
    if kind == "compatible":
        return {"SAYSO_MODEL": name} | await _ask_values([provider.url_setting, key])
    needed = provider.url_setting if kind == "ollama" else key
    return {"SAYSO_MODEL": f"{kind}:{name.removeprefix(f'{kind}:')}"} | await _ask_values([needed])


def _present_model(variables: Values) -> tuple[str, str]:
    """The provider and the name to offer, even of a model that lacks its key or its address."""
    name = variables.get("SAYSO_MODEL", "")
    try:
        endpoint = resolve(name, variables)
    except SetupError:
        prefix, _, rest = name.partition(":")
        return (prefix, rest) if prefix in PREFIXES else ("compatible", name)
    return endpoint.provider, endpoint.model


async def _ask_model_name(default: str) -> str:
    while True:
        name = await _ask("Model name", default)
        if not name:
            _complain("Give the model's name, as its server lists it.")
        elif name.startswith("sk-") or Redactor()(name) != name:
            _complain("That looks like a key, not a model's name. The key is asked for after the name.")
        else:
            return name


async def _ask_tokens(platform: type[Platform], last_try: Values) -> Values:
    needed = variables_of(platform, required=True)
    hidden = [name for name, key in needed.items() if platform.model_fields[key].annotation is SecretStr]
    return await _ask_values([*needed], hidden)


async def _check_model(variables: Values) -> list[Finding]:
    if resolve(name := variables["SAYSO_MODEL"], variables).provider != "local":
        return await live_checks.together(
            {"model": live_checks.model("model", "SAYSO_MODEL", name, variables)}
        )
    if not find_spec("xllamacpp"):
        fix = 'In the sayso checkout, run: pip install ".[local]"'
        return [Finding("local model", "fault", "It needs an extra.", "The local extra", fix)]
    return [Finding("local model", "ok", "The first start downloads it.")]


async def _check(platform: type[Platform], variables: Values) -> list[Finding]:
    tried = from_variables(platform, variables)
    findings = await live_checks.together({tried.name: tried.check(())})
    return live_checks.cleaned(findings, Redactor(secrets_of(tried)))


async def _ask_values(names: Sequence[str], hidden: Sequence[str] = ()) -> Values:
    """Only what is typed, so that a secret from the environment is never copied into the file."""
    known, given = _known(), {}
    usual = {provider.url_setting: provider.url for provider in PROVIDERS.values()}
    for name in names:
        hint = "keep" if name in known else usual.get(name, "")
        answer = await _ask(name, hint, secret=name in hidden or bool(SECRET_NAME.search(name)))
        if answer != hint:
            given[name] = answer
    return given


async def _choose(question: str, options: Sequence[str], default: str, several: bool = False) -> list[str]:
    while True:
        words = re.findall(r"[^,\s]+", (await _ask(f"{question} ({', '.join(options)})", default)).lower())
        if words and set(words) <= set(options) and (several or len(words) == 1):
            return list(dict.fromkeys(words))
        # The answer is not quoted: it may be a secret on the wrong line.
        _complain(f"{question}: choose {'from' if several else 'one of'} {', '.join(options)}.")


def _complain(complaint: str) -> None:
    """A person can answer again. A pipe cannot."""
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
