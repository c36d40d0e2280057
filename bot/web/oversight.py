"""What only owners may read: the audit log, health and metrics."""

import asyncio
import csv
import io

from aiohttp import web

from ...runner.contracts.text import visible
from .. import observe
from .routes import Route, WebRequest, as_json, owners
from .shapes import Health

COLUMNS = ("time", "person", "action", "detail")


async def audit_rows(visit: WebRequest, span: slice) -> tuple[list[tuple[str, ...]], int]:
    """Those in the span, newest first, and how many there are in all."""
    entries, when = await visit.runner.monitoring.audit_log(), visit.site.settings.when
    rows = ((when(at), person, action, visible(detail)) for at, person, action, detail in entries[span])
    return await asyncio.to_thread(list, rows), len(entries)


async def get_audit_log(visit: WebRequest) -> web.Response:
    """The whole audit log, newest first."""
    rows, _ = await audit_rows(visit, slice(None))
    return web.Response(
        body=await asyncio.to_thread(_csv, rows),
        content_type="text/csv",
        charset="utf-8",
        headers={"Content-Disposition": 'attachment; filename="audit.csv"'},
    )


def _csv(rows: list[tuple[str, ...]]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows([time, *map(_as_text, cells)] for time, *cells in rows)
    return out.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """Unless a cell starts with a letter, a spreadsheet may take it for a formula, a number or a date."""
    return cell if not cell or cell[0].isalpha() else f"'{cell}"


async def get_health(visit: WebRequest) -> web.Response:
    """The state of the database and of each platform."""
    report = Health.model_validate(await visit.runner.monitoring.health())
    return as_json(report, 200 if report.ok else 503)


async def get_metrics(visit: WebRequest) -> web.Response:
    """Prometheus metrics."""
    text = await observe.metrics(visit.runner)
    return web.Response(text=text, headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})


ROUTES = [
    Route("GET", "/api/audit.csv", get_audit_log, owners, gives="text/csv"),
    Route("GET", "/health", get_health, owners, gives=Health, others={503: "The same, when not ok"}),
    Route("GET", "/metrics", get_metrics, owners, gives="text/plain"),
]
