"""A published coding agent, offline, whose scripted model fixes the failing test of a small repository.

    async with real_agent(tmp_path) as agent:  # Claude Code; or pass "codex" or "opencode"
        agent.settings      # a [coding.NAME] table; agent.toml("calc") is the same as text
        agent.test_passes()  # False until the edit is approved

The model edits calc.py (one card) and, if that worked, runs the test (another card).
"""

import json
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from fakes.offline import offline
from fakes.provider import KEY, FakeProvider
from fakes.sandboxes import wrapped_in
from sayso.runner.contracts.model import Call, CallResult
from sayso.tools.coding.settings import PRESETS

RUN_TEST = f"{sys.executable} -B test_calc.py"
BUG, FIX = "return a - b", "return a + b"
FIXED, REFUSED = "Fixed add, and the test passes.", "The edit was refused."


@dataclass
class RealAgent:
    folder: Path
    settings: dict
    provider: FakeProvider

    def test_passes(self):
        return subprocess.run(RUN_TEST.split(), cwd=self.folder, capture_output=True).returncode == 0

    def toml(self, name):
        lines = [f"{key} = {json.dumps(value)}" for key, value in self.settings.items() if key != "env"]
        lines += [f"env.{key} = {json.dumps(value)}" for key, value in self.settings["env"].items()]
        return "\n".join([f"[coding.{name}]", *lines, ""])


@asynccontextmanager
async def real_agent(tmp_path, agent="claude"):
    preset = PRESETS[agent]
    assert shutil.which(preset.command[0]), f"this test needs {preset.package} from npm on PATH"
    folder, home = _repository(tmp_path / "calc"), tmp_path / "agent-home"
    home.mkdir()
    wire = "openai" if agent == "codex" else "anthropic"
    async with (
        FakeProvider(_script(agent, folder / "calc.py"), wire=wire) as provider,
        offline(int(provider.origin.rpartition(":")[2])) as prefix,
    ):
        settings = {
            "agent": agent,
            "read_only": [str(home), sys.prefix],
            "folder": str(folder),
            "env": {"HOME": str(home), f"{wire.upper()}_API_KEY": KEY, **_set_up(agent, provider, home)},
        }
        with wrapped_in(prefix):
            yield RealAgent(folder, settings, provider)


def _repository(folder):
    folder.mkdir()
    (folder / "calc.py").write_text(f"def add(a, b):\n    {BUG}\n")
    (folder / "test_calc.py").write_text("from calc import add\n\nassert add(2, 3) == 5\nprint('1 passed')\n")
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    return folder


def _set_up(agent, provider, home):
    """Points the agent at the model, and returns what that adds to its environment."""
    if agent == "codex":
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(
            'model = "gpt-5.4"\nmodel_provider = "fake"\n[model_providers.fake]\n'
            f'name = "fake"\nbase_url = "{provider.url}"\nrequires_openai_auth = true\n'
        )
        return {}
    if agent == "claude":
        return {"ANTHROPIC_BASE_URL": provider.origin, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    config = {
        "model": "anthropic/claude-sonnet-4-6",
        "provider": {"anthropic": {"options": {"baseURL": provider.url}}},
    }
    unwanted = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "npm_config_offline": "true",
        **{f"OPENCODE_DISABLE_{name}": "true" for name in unwanted},
    }


def _script(agent, path):
    run = {"command": RUN_TEST, "description": "Run the test"}
    patch = f"*** Begin Patch\n*** Update File: calc.py\n@@\n-    {BUG}\n+    {FIX}\n*** End Patch"
    unboxed = {"sandbox_permissions": "require_escalated", "justification": "Run the test"}
    calls = {
        "codex": [
            Call("exec_command", {"cmd": f"apply_patch <<'EOF'\n{patch}\nEOF"}),
            Call("exec_command", {"cmd": RUN_TEST, **unboxed}),
        ],
        "claude": [
            Call("Read", {"file_path": str(path)}),
            Call("Edit", {"file_path": str(path), "old_string": BUG, "new_string": FIX}),
            Call("Bash", run),
        ],
        "opencode": [
            Call("read", {"filePath": str(path)}),
            Call("edit", {"filePath": str(path), "oldString": BUG, "newString": FIX}),
            Call("bash", run),
        ],
    }[agent]

    def script(request):
        if calls[0].name not in request.tools:  # the agent wants a title for its session
            return "Fix a test"
        outcomes = [turn for turn in request.turns if isinstance(turn, CallResult)]
        if len(outcomes) == len(calls) - 1 and FIX not in path.read_text():
            return REFUSED
        if len(outcomes) < len(calls):
            return calls[len(outcomes)]
        return FIXED if "1 passed" in outcomes[-1].text else f"The test did not pass: {outcomes[-1].text}"

    return script
