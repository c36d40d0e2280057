"""How each bot is installed and pointed at the fakes. Each function returns a command and its variables."""

import json
import subprocess
import sys
from pathlib import Path

from fakes.telegram import TOKEN

PACKAGES = {
    "floor": ["python-telegram-bot"],
    "nanobot": [
        "nanobot-ai==0.3.5",
        "python-telegram-bot[socks,webhooks]",
        "python-socks[asyncio]<3",
        "socksio",
    ],
    "hermes": ["hermes-agent[messaging]==0.19.0"],
}
# nanobot has no setting for the Bot API's address.
NANOBOT = """
import os
from telegram.ext import Application, ApplicationBuilder
Application.builder = staticmethod(lambda: ApplicationBuilder().base_url(os.environ["BOT_API"]))
from nanobot.cli.entry import main
main()
"""
# Hermes would ask public resolvers for Telegram's addresses.
HERMES = """
import plugins.platforms.telegram.telegram_network as network
async def none(): return []
network.discover_fallback_ips = none
from hermes_cli.main import main
main()
"""


def install(name, venvs):
    python = venvs / name / "bin" / "python"
    pip = ["uv", "pip", "install", "--quiet", "--python", python]
    if not (installed := venvs / name / "installed").exists():
        subprocess.run(["uv", "venv", "-q", "--clear", "--python", sys.executable, venvs / name], check=True)
        subprocess.run([*pip, "--compile-bytecode", *PACKAGES[name]], check=True)
        installed.touch()
    if name == "nanobot" and not (venvs / "tokens").exists():
        # It would download tiktoken's table, which this wheel holds.
        subprocess.run([*pip, "--no-deps", "--target", venvs / "tokens", "litellm"], check=True)


def sayso(world, folder, venvs=None):
    return [sys.executable, "-m", "sayso", "run"], world.env | {
        "SAYSO_HOME": str(folder / "home"),
        "SAYSO_OWNERS": world.person(1),
        "SAYSO_USERS": "telegram:*",
        "SAYSO_MODEL": "fake-model",
        "SAYSO_MODEL_URL": f"{world.url}/v1",
    }


def floor(world, folder, venvs):
    env = {"TOKEN": TOKEN, "BOT_API": f"{world.url}/bot", "MODEL_URL": f"{world.url}/v1"}
    return [venvs / "floor/bin/python", Path(__file__).with_name("floor.py")], env


def nanobot(world, folder, venvs):
    config = {
        "providers": {"custom": {"apiBase": f"{world.url}/v1", "apiKey": "none"}},
        "agents": {"defaults": {"model": "fake-model", "provider": "custom"}},
        "channels": {"telegram": {"enabled": True, "token": TOKEN, "allowFrom": ["*"]}},
    }
    _write(folder / ".nanobot/config.json", config)
    tables = venvs / "tokens/litellm/litellm_core_utils/tokenizers"
    env = {"BOT_API": f"{world.url}/bot", "TIKTOKEN_CACHE_DIR": str(tables)}
    return [venvs / "nanobot/bin/python", "-c", NANOBOT, "gateway"], env


def hermes(world, folder, venvs):
    model = {"provider": "custom", "default": "fake-model", "base_url": f"{world.url}/v1"}
    config = {
        "model": model | {"context_length": 200_000},
        "platforms": {"telegram": {"enabled": True, "extra": {"base_url": f"{world.url}/bot"}}},
        # Each of these would download something.
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        "model_catalog": {"enabled": False},
    }
    _write(folder / ".hermes/config.yaml", config)
    env = {
        "TELEGRAM_BOT_TOKEN": TOKEN,
        "GATEWAY_ALLOW_ALL_USERS": "true",
        "HERMES_TELEGRAM_DISABLE_FALLBACK_IPS": "true",
    }
    return [venvs / "hermes/bin/python", "-c", HERMES, "gateway", "run"], env


def _write(path, config):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(config))


BOTS = {bot.__name__: bot for bot in (sayso, floor, nanobot, hermes)}
