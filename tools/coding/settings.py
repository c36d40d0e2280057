"""A `[coding.NAME]` table, and the agents that it can name."""

import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, SecretStr, model_validator

from ...runner.contracts.errors import SetupError
from ...runner.contracts.redact import secrets_in
from ..sandbox import ProgramSettings

INHERITED = ("HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "USER")


@dataclass(frozen=True)
class Preset:
    """How to start an agent so that it asks before it changes anything."""

    command: tuple[str, ...] = ()
    package: str = ""
    mode: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    state: tuple[str, ...] = ()  # where in the home folder it keeps its log-in and its sessions


# opencode asks for nothing by default, and a project's own settings or plugins could undo these.
OPENCODE_ENV = {
    "OPENCODE_DISABLE_PROJECT_CONFIG": "true",
    "OPENCODE_PERMISSION": json.dumps(
        dict.fromkeys(("*", "edit", "bash", "webfetch"), "ask")
        | dict.fromkeys(("read", "glob", "grep", "list", "todowrite"), "allow")
    ),
}
OPENCODE_STATE = (".config/opencode", ".local/share/opencode", ".local/state/opencode")
CODEX_ENV = {"DEFAULT_AUTH_REQUEST": '{"methodId": "api-key"}'}  # used only when nobody is logged in
PRESETS = {
    "claude": Preset(
        ("claude-agent-acp",), "@agentclientprotocol/claude-agent-acp", mode="default", state=(".claude",)
    ),
    "codex": Preset(
        ("codex-acp",), "@agentclientprotocol/codex-acp", mode="read-only", env=CODEX_ENV, state=(".codex",)
    ),
    "opencode": Preset(("opencode", "acp"), "opencode-ai", env=OPENCODE_ENV, state=OPENCODE_STATE),
}


@dataclass(frozen=True)
class Launch:
    command: list[str]
    folder: Path
    mode: str
    env: dict[str, str] = field(repr=False)
    secrets: set[str] = field(repr=False)
    state: list[Path]
    settings: ProgramSettings = field(repr=False)


class CodingAgent(ProgramSettings):
    folder: Path
    agent: Literal["claude", "codex", "opencode"] | None = None
    command: tuple[str, ...] = ()
    env: dict[str, SecretStr] = Field(default_factory=dict)
    mode: str | None = None
    about: str = ""
    seconds: float = Field(1800, gt=0)

    @model_validator(mode="after")
    def _startable(self) -> Self:
        if not self.agent and not self.command:
            raise ValueError("give an agent (claude, codex or opencode) or a command")
        return self

    def launch(self, where: str) -> Launch:
        """How to start the agent on this machine. `where` names the table in an error."""
        folder = self.folder.expanduser().resolve()
        if not folder.is_dir():
            raise SetupError(f"{where}: the folder {folder} does not exist.")
        preset = PRESETS.get(self.agent or "", Preset())
        given = {key: value.get_secret_value() for key, value in self.env.items()}
        env = {key: os.environ[key] for key in INHERITED if key in os.environ} | dict(preset.env) | given
        program, *args = self.command or preset.command
        if not (found := shutil.which(os.path.expanduser(program), path=env.get("PATH"))):
            fix = "Correct its command." if self.command else f"Run: npm install -g {preset.package}"
            raise SetupError(f"{where}: {program} is not installed. {fix}")
        mode = preset.mode if self.mode is None else self.mode
        home = Path(env.get("HOME") or Path.home())
        if self.agent == "claude" and self.sandbox:  # or it would write ~/.claude.json, outside its folder
            env.setdefault("CLAUDE_CONFIG_DIR", str(home / ".claude"))
        state = [home / name for name in preset.state]
        return Launch([os.path.abspath(found), *args], folder, mode, env, secrets_in(given), state, self)
