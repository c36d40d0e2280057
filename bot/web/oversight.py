"""What only owners may read: the audit log, health and metrics."""

import asyncio
import csv
import io
from dataclasses import dataclass, fields
from datetime import datetime
from zoneinfo import ZoneInfo

from aiohttp import web

from ...runner.contracts.text import visible
from ...runner.journal import audit
from ...runner.runtime import Runtime
from .. import observe
from .routes import Route, WebRequest, as_json, owners
from .shapes import Health


@dataclass(frozen=True)
class AuditRow:
    time: str
    person: str
    action: str
    detail: str


async def audit_rows(rt: Runtime, span: slice) -> tuple[list[AuditRow], int]:
    """Those in the span, newest first, and how many there are in all."""
    entries, zone = await audit.entries(rt.store), ZoneInfo(rt.config.timezone)

    def row(entry: audit.Entry) -> AuditRow:
        time = datetime.fromtimestamp(entry.at, zone).isoformat(timespec="seconds")
        return AuditRow(time, entry.person, entry.action, visible(entry.detail))

    return await asyncio.to_thread(lambda: [row(entry) for entry in entries[span]]), len(entries)


async def get_audit_log(visit: WebRequest) -> web.Response:
    """The whole audit log, newest first."""
    rows, _ = await audit_rows(visit.rt, slice(None))
    return web.Response(
        body=await asyncio.to_thread(_csv, rows),
        content_type="text/csv",
        charset="utf-8",
        headers={"Content-Disposition": 'attachment; filename="audit.csv"'},
    )


def _csv(rows: list[AuditRow]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(field.name for field in fields(AuditRow))
    writer.writerows([row.time, *map(_as_text, (row.person, row.action, row.detail))] for row in rows)
    return out.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """Unless a cell starts with a letter, a spreadsheet may take it for a formula, a number or a date."""
    return cell if not cell or cell[0].isalpha() else f"'{cell}"


async def get_health(visit: WebRequest) -> web.Response:
    """The state of the database and of each platform."""
    report = Health.model_validate(await observe.health(visit.site.runner))
    return as_json(report, 200 if report.ok else 503)


async def get_metrics(visit: WebRequest) -> web.Response:
    """Prometheus metrics."""
    text = await observe.metrics(visit.site.runner)
    return web.Response(text=text, headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"})


ROUTES = [
    Route("GET", "/api/audit.csv", get_audit_log, owners, gives="text/csv"),
    Route("GET", "/health", get_health, owners, gives=Health, others={503: "The same, when not ok"}),
    Route("GET", "/metrics", get_metrics, owners, gives="text/plain"),
]
