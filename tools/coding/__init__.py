"""Hands a task to a coding agent, over the Agent Client Protocol."""

import asyncio
import json
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator

from ...runner.errors import SetupError, import_extra
from ...runner.tool import Context, Tool, ToolError, tool

INHERITED = ("HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "USER")


@dataclass(frozen=True)
class Preset:
    """How to start an agent so that it asks before it changes anything."""

    command: tuple[str, ...] = ()
    package: str = ""
    mode: str = ""
    env: Mapping[str, str] = field(default_factory=dict)


# opencode asks for nothing by default, and a project's own settings or plugins could undo these.
OPENCODE_ENV = {
    "OPENCODE_DISABLE_PROJECT_CONFIG": "true",
    "OPENCODE_PERMISSION": json.dumps(
        dict.fromkeys(("*", "edit", "bash", "webfetch"), "ask")
        | dict.fromkeys(("read", "glob", "grep", "list", "todowrite"), "allow")
    ),
}
CODEX_ENV = {"DEFAULT_AUTH_REQUEST": '{"methodId": "api-key"}'}  # used only when nobody is logged in
PRESETS = {
    "claude": Preset(("claude-agent-acp",), "@agentclientprotocol/claude-agent-acp", mode="default"),
    "codex": Preset(("codex-acp",), "@agentclientprotocol/codex-acp", mode="read-only", env=CODEX_ENV),
    "opencode": Preset(("opencode", "acp"), "opencode-ai", env=OPENCODE_ENV),
}


class CodingAgent(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)

    folder: Path
    agent: Literal["claude", "codex", "opencode"] | None = None
    command: tuple[str, ...] = ()
    env: dict[str, SecretStr] = {}
    mode: str | None = None
    about: str = ""
    timeout_seconds: float = Field(1800, gt=0)

    @model_validator(mode="after")
    def _startable(self) -> Self:
        if not self.agent and not self.command:
            raise ValueError("give an agent (claude, codex or opencode) or a command")
        return self

    @property
    def secrets(self) -> list[str]:
        return [value.get_secret_value() for value in self.env.values()]


def coding_tools(agents: Mapping[str, CodingAgent]) -> list[Tool]:
    """One tool, `code_NAME`, for each `[coding.NAME]`."""
    if agents:
        for module in ("acp", "psutil"):
            if not find_spec(module):  # importing would slow every start
                import_extra(module, "coding")
    busy: set[Path] = set()
    return [_coding_tool(name, settings, busy) for name, settings in agents.items()]


def _coding_tool(name: str, settings: CodingAgent, busy: set[Path]) -> Tool:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,59}", name):
        raise SetupError(f"[coding.{name}]: the name may have up to 59 letters, digits, - and _.")
    folder = settings.folder.expanduser().resolve()
    if not folder.is_dir():
        raise SetupError(f"[coding.{name}]: the folder {folder} does not exist.")
    preset = PRESETS.get(settings.agent or "", Preset())
    env = {key: os.environ[key] for key in INHERITED if key in os.environ} | dict(preset.env)
    env |= {key: value.get_secret_value() for key, value in settings.env.items()}
    program, *args = settings.command or preset.command
    if not (found := shutil.which(os.path.expanduser(program), path=env.get("PATH"))):
        fix = "Correct its command." if settings.command else f"Run: npm install -g {preset.package}"
        raise SetupError(f"[coding.{name}]: {program} is not installed. {fix}")
    command = [os.path.abspath(found), *args]
    mode = preset.mode if settings.mode is None else settings.mode

    @tool(background=True, untrusted=True, timeout=settings.timeout_seconds)
    async def code(task: Annotated[str, Field(min_length=1)], ctx: Context) -> str:
        if folder in busy:
            raise ToolError(
                "A coding agent is already at work in that folder. Try again once it has finished."
            )
        busy.add(folder)
        try:
            await asyncio.to_thread(import_extra, "acp", "coding")  # slow enough to stall every chat
            from .session import Session

            return await Session(f"code_{name}", ctx._host).run(
                command, folder, env, mode, task, settings.secrets
            )
        finally:
            busy.discard(folder)

    description = (
        f"Hand a task to a coding agent in the {name} project. It edits files and runs commands, and sees "
        f"only `task`, so say everything. Returns its report and steps. {settings.about}"
    )
    return replace(code, name=f"code_{name}", description=description.strip())
