"""A small loopback web site with a form. It records what it is asked.

async with FakeSite() as site:
    settings = WebSettings(private=[site.address])
    ...  # read site.url("/"), fill in site.url("/form")
    assert site.submissions == [{"name": "Ada", "size": "Small"}]
"""

import asyncio
import html
import re

from aiohttp import web

HOME = """<title>Corner shop</title><h1>Corner shop</h1>
<p>We open at 9 and close at 17.</p><p><a href="/form">Order form</a></p>"""

FORM = """<title>Order</title><h1>Order</h1><form method="post" action="/submit">
<label>Name <input name="name"></label>
<label>Size <select name="size"><option>Small</option><option>Large</option></select></label>
<button>Send order</button></form>"""


class FakeSite:
    def __init__(self, host="127.0.0.1", port=0):
        self.host, self.port = host, port
        self.requests = []  # the path and query of each
        self.submissions = []
        self.connections = 0  # even those that never sent a request
        self._handlers = {"/submit": self._submit, "/redirect": self._redirect}
        self.page("/", HOME)
        self.page("/form", FORM)

    @property
    def address(self):
        """As an owner would list it."""
        return f"{self.host}:{self.port}"

    def url(self, path="/"):
        return f"http://{self.address}{path}"

    def page(self, path, body, content_type="text/html; charset=utf-8", status=200, headers=None):
        """Serve text or bytes at a path, and return its URL."""
        data = body.encode() if isinstance(body, str) else body

        async def handler(request):
            return web.Response(
                body=data, status=status, headers={"Content-Type": content_type, **(headers or {})}
            )

        return self.route(path, handler)

    def route(self, path, handler):
        """Serve an aiohttp handler at a path, and return its URL."""
        self._handlers[path] = handler
        return self.url(path)

    async def __aenter__(self):
        self._http = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._server = await asyncio.get_running_loop().create_server(self._connected, self.host, self.port)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *error):
        self._server.close()
        self._http.pre_shutdown()
        await self._http.shutdown(0.1)

    def _connected(self):
        self.connections += 1
        return self._http()

    async def _handle(self, request):
        self.requests.append(request.path_qs)
        handler = self._handlers.get(request.path)
        return await handler(request) if handler else web.Response(status=404, text="Not found")

    async def _submit(self, request):
        fields = dict(await request.post())
        self.submissions.append(fields)
        name = html.escape(fields.get("name", ""))
        return web.Response(text=f"<h1>Thank you, {name}</h1>", content_type="text/html")

    async def _redirect(self, request):
        return web.Response(status=302, headers={"Location": request.query["to"]})


def page_id(snapshot):
    """The `page` argument for a click or typing, from a browser tool's text."""
    return re.search(r"^Page: (\S+)", snapshot, re.MULTILINE)[1]


def ref(snapshot, role, name):
    """An element's ref, from a browser tool's text."""
    return re.search(rf'{role} "{re.escape(name)}" \[(\w+)\]', snapshot)[1]
