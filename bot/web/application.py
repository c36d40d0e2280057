"""Every route, and the console's own files, which hold no data and so need no token."""

from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from . import approvals, commands, console, openapi, oversight, tasks, webhooks
from .routes import LARGEST_BODY, HttpError, Route, Site, WebRequest

STATIC = Path(__file__).parent / "static"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


async def get_openapi(visit: WebRequest) -> dict[str, Any]:
    """This document."""
    return openapi.document(PUBLIC)


PUBLIC: list[Route] = [
    *tasks.ROUTES,
    *approvals.ROUTES,
    *commands.ROUTES,
    *oversight.ROUTES,
    *webhooks.ROUTES,
    Route("GET", "/api/openapi.json", get_openapi, gives=dict[str, Any]),
]
ROUTES = [*PUBLIC, *console.ROUTES]


@web.middleware
async def _refusing_in_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPNotFound:
        return HttpError(404, "There is no such route. GET /api/openapi.json lists them.").response()
    except web.HTTPMethodNotAllowed as error:
        methods = " or ".join(sorted(error.allowed_methods))
        return HttpError(405, f"This route takes {methods}.").response({"Allow": error.headers["Allow"]})


def application(site: Site) -> web.Application:
    async def page(request: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "index.html")

    async def harden(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)

    app = web.Application(client_max_size=LARGEST_BODY, middlewares=[_refusing_in_json])
    app.add_routes([web.route(route.method, route.path, partial(route.serve, site)) for route in ROUTES])
    app.add_routes([web.get("/", page), web.static("/static", STATIC)])
    app.on_response_prepare.append(harden)
    return app
