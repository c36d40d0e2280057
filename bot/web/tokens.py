"""The console's token and address, which are kept in private files."""

import secrets
from pathlib import Path

from ...adapters.terminal import write_privately

CONSOLE_TOKEN = "console.token"
CONSOLE_ADDRESS = "console.url"  # there while the console is served


def fresh() -> str:
    return f"sayso_{secrets.token_urlsafe(32)}"


def address(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def console_token(home: Path) -> str:
    """Read at each use, so that a renewal needs no restart."""
    path = home / CONSOLE_TOKEN
    return (path.exists() and path.read_text().strip()) or renew_console_token(home)


def renew_console_token(home: Path) -> str:
    token = fresh()
    write_privately(home / CONSOLE_TOKEN, token.encode())
    return token
