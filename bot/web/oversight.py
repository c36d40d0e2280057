"""What only owners may read: the audit log, health and metrics."""

import asyncio
import csv
import io
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from aiohttp import web

from ...runner.journal import audit
from ...runner.posts.cards import visible
from .. import observe
from .board import within
from .routes import Route, Visit, as_json, owners
from .shapes import Changed, Deed

MOST_DEEDS = 500
LONGEST_WAIT = 10  # seconds


def _deed(visit: Visit, entry: audit.Entry) -> Deed:
    time = datetime.fromtimestamp(entry.at, ZoneInfo(visit.rt.config.timezone)).isoformat(timespec="seconds")
    return Deed(time=time, person=entry.person, action=entry.action, detail=visible(entry.detail))


async def audit_log(visit: Visit) -> list[Deed]:
    """The newest 500 entries of the audit log."""
    return [_deed(visit, entry) for entry in (await audit.entries(visit.rt.store))[:MOST_DEEDS]]


async def audit_csv(visit: Visit) -> web.Response:
    """The whole audit log, for a spreadsheet."""
    deeds = (_deed(visit, entry) for entry in await audit.entries(visit.rt.store))
    return web.Response(
        body=await asyncio.to_thread(_csv, deeds),
        content_type="text/csv",
        charset="utf-8",
        headers={"Content-Disposition": 'attachment; filename="audit.csv"'},
    )


def _csv(deeds: Iterable[Deed]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(Deed.model_fields)
    writer.writerows([deed.time, *map(_as_text, (deed.person, deed.action, deed.detail))] for deed in deeds)
    return out.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """Unless a cell starts with a letter, a spreadsheet may take it for a formula, a number or a date."""
    return cell if not cell or cell[0].isalpha() else f"'{cell}"


async def changes(visit: Visit) -> Changed:
    """Wait up to 10 seconds for the count of changes to differ from `seen`."""
    changes = visit.site.changes
    if visit.request.query.get("seen") == str(changes.count):
        await within(LONGEST_WAIT, changes.next())
    return Changed(count=changes.count)


async def health(visit: Visit) -> web.Response:
    """The state of each part. The status is 503 unless all is well."""
    report = await observe.health(visit.site.runner)
    return as_json(report, 200 if report["ok"] else 503)


async def metrics(visit: Visit) -> web.Response:
    """Prometheus metrics."""
    text = await observe.metrics(visit.site.runner)
    return web.Response(text=text, headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})


ROUTES = [
    Route("GET", "/api/audit", audit_log, list[Deed], admit=owners),
    Route("GET", "/api/audit.csv", audit_csv, "text/csv", admit=owners),
    Route("GET", "/api/changes", changes, Changed, admit=owners, parameters={"seen": "query"}),
    Route("GET", "/health", health, dict[str, Any], admit=owners),
    Route("GET", "/metrics", metrics, "text/plain", admit=owners),
]
