"""Who a token stands for. The console's is kept in a private file; of the others, only a digest."""

import hashlib
import secrets
import time
from pathlib import Path

from ...adapters.terminal import OWNER, write_privately
from ...runner.contracts.channel import Person
from ...runner.journal import audit
from ...runner.store import Store, Tx

CONSOLE_TOKEN = "console.token"
CONSOLE_ADDRESS = "console.url"  # there while the console is served


def _fresh() -> str:
    return f"sayso_{secrets.token_urlsafe(32)}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def address(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def console_token(home: Path) -> str:
    """Read at each use, so that a renewal needs no restart."""
    path = home / CONSOLE_TOKEN
    return (path.exists() and path.read_text().strip()) or renew_console_token(home)


def renew_console_token(home: Path) -> str:
    token = _fresh()
    write_privately(home / CONSOLE_TOKEN, token.encode())
    return token


def create(tx: Tx, person: str, label: str) -> tuple[str, str]:
    """The new token's id, and the token."""
    id, token = tx.new_id("api_tokens"), _fresh()
    tx.insert("api_tokens", id=id, digest=digest(token), person=person, label=label, created=time.time())
    audit.record(tx, OWNER.id, "token", f"made {id} for {person}")
    return id, token


def revoke(tx: Tx, id: str) -> bool:
    if person := tx.value("DELETE FROM api_tokens WHERE id = ? RETURNING person", id):
        audit.record(tx, OWNER.id, "token", f"revoked {id} of {person}")
    return bool(person)


async def holder(home: Path, store: Store, token: str) -> Person | None:
    if secrets.compare_digest(digest(token), digest(console_token(home))):
        return OWNER
    rows = await store.read("SELECT person FROM api_tokens WHERE digest = ?", digest(token))
    return Person(rows[0]["person"]) if rows else None
