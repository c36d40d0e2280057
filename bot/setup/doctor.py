"""`sayso doctor`. It works beside a running sayso, and changes nothing."""

import asyncio
import json
import logging
import os
import shutil
import sqlite3
import sys
from argparse import ArgumentParser
from collections.abc import Awaitable, Iterator
from contextlib import closing, redirect_stdout, suppress
from dataclasses import asdict
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory

from ...adapters.findings import Finding
from ...runner.errors import SetupError
from ...runner.model import Usage
from ...runner.models.endpoint import resolve
from ...runner.prices import Prices
from ...runner.redact import Redactor
from ...runner.runner import open_home
from ...runner.store import migrations
from ...tools.mcp import McpServer
from ...tools.shell import sandbox_fault
from .. import worker
from ..settings import Settings, load
from ..toolbox import equipped
from . import live_checks

LEAST_FREE_BYTES = 100 * 10**6


async def doctor(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("--json", action="store_true", help="print JSON")
    args = parser.parse_args(argv)
    logging.basicConfig(handlers=[logging.NullHandler()])  # a library's log is not redacted
    try:
        settings = load()
    except SetupError as error:
        fix = "Correct it and run sayso doctor again, for the other checks."
        findings, redact = [Finding("settings", "fault", str(error), ".env or sayso.toml", fix)], Redactor()
    else:
        with redirect_stdout(sys.stderr):  # a plugin may print
            findings, redact = await _examine(settings), Redactor(settings.secrets)
    findings = live_checks.cleaned(findings, redact)
    statuses = [finding.status for finding in findings]
    if args.json:
        print(json.dumps([asdict(finding) for finding in findings], indent=2))
    else:
        live_checks.show(findings)
        print(f"\n{statuses.count('fault')} fault(s), {statuses.count('warning')} warning(s).")
    return int("fault" in statuses)


async def _examine(settings: Settings) -> list[Finding]:
    env, toml = settings.env, settings.toml
    named = [*env.sayso_owners, *env.sayso_users, *toml.approvals.escalate_to]
    named += [person for rule in toml.rules for person in (*rule.approvers, *(rule.requester or ()))]
    checks: dict[str, Awaitable[list[Finding]]] = {
        "settings": asyncio.to_thread(list, _settings(settings)),
        "platforms": live_checks.platforms(env, any(name.startswith("discord:role:") for name in named)),
    }
    for role, name in ({"main": env.sayso_model} | toml.models).items():
        id = "model" if role == "main" else f"{role} model"
        setting = f"[models] {role}" if role in toml.models else "SAYSO_MODEL"
        checks[id] = _model(settings, id, setting, name)
    checks["tools"] = _tools(settings)
    checks["sandbox"] = asyncio.to_thread(_sandbox, settings)
    checks |= {f"mcp {name}": _mcp(name, server) for name, server in toml.mcp.items()}
    checks["database"] = asyncio.to_thread(list, _home(settings))
    return await live_checks.together(checks)


def _settings(settings: Settings) -> Iterator[Finding]:
    env, file = settings.env, Path(".env")
    yield Finding("settings", "ok", "They are valid.")
    if file.is_file() and file.stat().st_mode & 0o007:
        yield Finding(".env", "warning", "Other users of this machine can open it.", ".env", "chmod 600 .env")
    tokens = {
        "telegram": env.telegram_bot_token,
        "slack": env.slack_bot_token,
        "discord": env.discord_bot_token,
    }
    if not any(tokens.values()):
        where = "TELEGRAM_BOT_TOKEN, SLACK_BOT_TOKEN or DISCORD_BOT_TOKEN"
        yield Finding("platforms", "warning", "No chat platform is on.", where, "Run sayso init.")
    elif env.sayso_owners and not any(tokens.get(owner.partition(":")[0]) for owner in env.sayso_owners):
        detail = "No owner is on a platform that is on, so none will see a card in chat."
        fix = "Add your id there. The bot tells it to you when you message it."
        yield Finding("owners", "warning", detail, "SAYSO_OWNERS", fix)


async def _model(settings: Settings, id: str, setting: str, name: str | None) -> list[Finding]:
    findings = await live_checks.model(id, setting, name, settings.variables)
    with suppress(SetupError):  # already among the findings
        name = resolve(name, settings.variables).name
        cost = Prices(settings.toml.prices).cost(name, Usage(1_000, 100))
        if cost is None:
            detail = f"No price is known for {name}, so dollar limits cannot hold."
            fix = "Set input and output there, in dollars per million tokens."
            findings.append(
                Finding(f"{id} price", "warning", detail, f'[prices."{name}"] in sayso.toml', fix)
            )
        else:
            findings.append(Finding(f"{id} price", "ok", f"${cost:.4f} for 1,000 tokens in and 100 out."))
    return findings


async def _tools(settings: Settings) -> list[Finding]:
    """Starts as `sayso run` would, but in a scratch home."""
    toml = settings.toml.model_copy(update={"mcp": {}})
    try:
        with TemporaryDirectory() as home:
            async with (
                open_home(Path(home), toml, owners=settings.env.sayso_owners) as rt,
                equipped(rt, toml),
            ):
                rt.policy.validate(rt.tools)
                return [Finding("tools", "ok", f"{len(rt.tools)} tools and {len(toml.rules)} rule(s) load.")]
    except SetupError as error:
        return [Finding("tools", "fault", str(error), "sayso.toml", "Correct that, or sayso will not start.")]


def _sandbox(settings: Settings) -> list[Finding]:
    if not settings.toml.shell.enabled:
        return [Finding("sandbox", "ok", "The shell is off, so none is needed.")]
    if fault := sandbox_fault(settings.toml.shell, [settings.home]):
        detail = f"There is none, so every shell command is critical: {fault}."
        fix = "Install bubblewrap and allow user namespaces, or set enabled = false."
        return [Finding("sandbox", "warning", detail, "[shell] in sayso.toml", fix)]
    return [Finding("sandbox", "ok", "Shell commands run in bubblewrap.")]


async def _mcp(name: str, server: McpServer) -> list[Finding]:
    from ...tools.mcp import connection as mcp_connection  # the SDK takes seconds to import

    counts: list[int] = []
    said = BufferingHandler(capacity=1_000)  # a connection gives its reasons to the log alone
    mcp_connection.log.addHandler(said)
    connection = mcp_connection.Connection(name, server, lambda tools: counts.append(len(tools)))
    try:
        await connection.open()
    finally:
        await connection.close()
        mcp_connection.log.removeHandler(said)
    if counts:
        return [Finding(f"mcp {name}", "ok", f"It lists {counts[-1]} tool(s).")]
    reasons = (record.getMessage() for record in said.buffer)
    detail = next((r for r in reasons if r.startswith(f"MCP server {name}: ")), "It did not answer in time.")
    fix = f"Check its {'url and headers' if server.url else 'command and env'}, or raise connect_seconds."
    return [Finding(f"mcp {name}", "fault", detail, f"[mcp.{name}] in sayso.toml", fix)]


def _home(settings: Settings) -> Iterator[Finding]:
    home, path = settings.home, settings.home / "sayso.db"
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
    folder = home if nearest == path else nearest
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK) and os.access(nearest, os.W_OK)):
        fix = "Name a folder that this user may write to."
        yield Finding("database", "fault", f"sayso cannot keep its state in {home}.", "SAYSO_HOME", fix)
        return
    if (free := shutil.disk_usage(nearest).free) < LEAST_FREE_BYTES:
        yield Finding("disk", "warning", f"{free // 10**6} MB are free.", "SAYSO_HOME", "Make room there.")
    if settings.env.sayso_database_url:
        yield from worker.findings(settings)
        return
    claimed = []
    if nearest != path:
        yield Finding("database", "ok", f"The first start creates {path}.")
    else:
        # Even read-only, SQLite would create a log beside a closed database unless it is called immutable.
        mode = "mode=ro" if path.with_name("sayso.db-wal").exists() else "immutable=1"
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > len(migrations.scripts()):
                    detail = f"{path} has format {version}, which is newer than this sayso."
                    yield Finding("database", "fault", detail, "SAYSO_HOME", "Upgrade sayso.")
                    return
                if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(verdict)
                if version:
                    claimed = db.execute("SELECT id FROM admissions WHERE standing = 'owner'").fetchall()
        except sqlite3.Error as error:
            fix = "Stop sayso, move the file aside, and restore a backup."
            yield Finding("database", "fault", f"Cannot read {path}: {error}.", "SAYSO_HOME", fix)
            return
        yield Finding("database", "ok", f"{path} is sound.")
    if not settings.env.sayso_owners and not claimed:
        fix = "Start sayso run, and send the bot the code that it prints."
        yield Finding("owners", "warning", "There is none yet.", "SAYSO_OWNERS", fix)
