"""Every route, and the console's own files, which hold no data and so need no token."""

from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web

from . import approvals, conversations, openapi, oversight, tasks, webhooks
from .routes import LARGEST_BODY, Route, Site, Visit

STATIC = Path(__file__).parent / "static"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


async def describe(visit: Visit) -> dict[str, Any]:
    """This document."""
    return openapi.document(ROUTES)


ROUTES: list[Route] = [
    *tasks.ROUTES,
    *approvals.ROUTES,
    *conversations.ROUTES,
    *oversight.ROUTES,
    *webhooks.ROUTES,
    Route("GET", "/api/openapi.json", describe, dict[str, Any]),
]


def application(site: Site) -> web.Application:
    async def serve(route: Route, request: web.Request) -> web.StreamResponse:
        return await route.serve(site, request)

    async def page(request: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "index.html")

    async def harden(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)

    app = web.Application(client_max_size=LARGEST_BODY)
    app.add_routes([web.route(route.method, route.path, partial(serve, route)) for route in ROUTES])
    app.add_routes([web.get("/", page), web.static("/static", STATIC)])
    app.on_response_prepare.append(harden)
    return app
