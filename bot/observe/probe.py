"""What `/health` answers."""

import asyncio
import time
from typing import Any

from ...runner.service import Service
from ...runner.store import StoreError, Tx

HEALTH_SECONDS = 5


async def health(runner: Service) -> dict[str, Any]:
    """It is ok while the database takes writes and every platform is connected."""

    def probe(tx: Tx) -> bool:
        tx.set_note("health", "", str(time.time()))  # only a write notices a full disk
        return bool(tx.note("paused"))

    database, paused = "ok", None
    try:
        async with asyncio.timeout(HEALTH_SECONDS):
            paused = await runner.rt.store.transact(probe)
    except StoreError as error:
        database = str(error)
    except TimeoutError:
        database = f"no answer in {HEALTH_SECONDS} seconds"
    platforms = {
        name: {"ok": not connection.fault, "since": connection.since, "fault": connection.fault}
        for name, connection in runner.connections.items()
    }
    ok = database == "ok" and all(platform["ok"] for platform in platforms.values())
    return {"ok": ok, "database": database, "paused": paused, "platforms": platforms}
