"""The made-up service behind the package in sayso-pigeon/. Its tests need the `pigeon_installed` fixture."""

import uuid

from aiohttp import web
from aiohttp.test_utils import TestServer

from fakes.platform import FakePlatform, Shown, until
from sayso.bot import platforms
from sayso.runner.contracts.channel import Place

RING = "grey-feather"  # neither its name nor its looks give it away as a secret


class FakePigeon(FakePlatform):
    name = "pigeon"
    online = False

    async def __aenter__(self):
        self._events, self._answers, self._cut = {}, {}, False
        app = web.Application()
        app.router.add_post("/{method}", self._serve)
        self._server = TestServer(app)
        await self._server.start_server()
        return self

    async def __aexit__(self, *error):
        await self._server.close()

    @property
    def env(self):
        return {"PIGEON_RING": RING, "PIGEON_URL": f"http://127.0.0.1:{self._server.port}"}

    def channel(self):
        return platforms.from_variables(platforms.installed()["pigeon"], self.env).build()

    def person(self, number):
        return f"pigeon:{number}"

    async def say(self, person, text):
        self._queue(person, text=text)
        return Place("pigeon", str(person))

    async def command(self, person, text, *, chat=None):
        return await self._answer_to(self._queue(person, text=f"!{text}"))

    async def press(self, person, shown, label, *, typed=None):
        answer = await self._answer_to(self._queue(person, button=shown.buttons[label], text=None))
        if isinstance(answer, dict):
            return await self._answer_to(self._queue(person, button=answer["button"], text=typed))
        return answer

    async def cut(self):
        self._cut = True

    def _queue(self, person, **event):
        id = uuid.uuid4().hex
        self._events[id] = event | {"id": id, "user": str(person), "name": self.name_of(person)}
        return id

    async def _answer_to(self, id):
        await until(lambda: id in self._answers)
        return self._answers[id]

    async def _serve(self, request):
        method, given = request.match_info["method"], await request.json()
        if given["ring"] != RING:
            return web.Response(status=403, text=f"No bird wears {given['ring']}")
        if method == "events":
            self.online, self._cut = not self._cut, False
            if not self.online:
                request.transport.close()
            return web.json_response(list(self._events.values()))
        if method == "done":
            self._events.pop(given["id"], None)
            self._answers[given["id"]] = given["answer"]
        elif method == "put":
            fault = self.faults.pop(0) if self.faults else None
            if status := {"429": 429, "500": 500, "refuse": 403}.get(fault):
                return web.Response(status=status, headers={"Retry-After": "1"})
            self._put(given["chat"], given["id"], given["post"], given["file"])
            if fault == "drop":
                request.transport.close()
        return web.json_response(None)

    def _put(self, chat, id, post, file):
        self.shown = [shown for shown in self.shown if shown.id != id]
        if post:
            text = "\n".join(filter(None, [post["text"], post["title"], post["verbatim"], *post["notes"]]))
            buttons = {button["label"]: button["id"] for button in post["buttons"]}
            file = file and (file[0], bytes.fromhex(file[1]))
            self.shown.append(Shown(Place("pigeon", chat), id, text, buttons, file=file))
