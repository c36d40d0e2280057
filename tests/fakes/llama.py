"""llama.cpp's server with a scripted model. A token is a character, and a control token is negative."""

import json
import re
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer

from sayso.runner.models.llama import connected


def chatml(messages, opening=""):
    return "".join(f"<|{m['role']}|>{m['content']}<|end|>" for m in messages) + f"<|assistant|>{opening}"


def spelled(tokens):
    """Control tokens are shown in capitals."""
    return "".join(chr(token) if token > 0 else chr(-token).upper() for token in tokens)


class FakeLlama:
    def __init__(self, *script, template=chatml):
        self.script, self.template = list(script), template
        self.asked = []  # the body of each completion, with its prompt spelled out

    @asynccontextmanager
    async def connected(self):
        app = web.Application()
        app.router.add_get("/props", self._props)
        app.router.add_post("/apply-template", self._apply)
        app.router.add_post("/tokenize", self._tokenize)
        app.router.add_post("/completion", self._complete)
        async with TestServer(app) as server, connected(str(server.make_url("/")), "k", None, "") as llama:
            yield llama

    async def _props(self, request):
        return web.json_response({"default_generation_settings": {"n_ctx": 8192}})

    async def _apply(self, request):
        return web.json_response({"prompt": self.template((await request.json())["messages"])})

    async def _tokenize(self, request):
        body = await request.json()
        parts = re.split(r"(<\|\w+\|>)", body["content"]) if body["parse_special"] else [body["content"]]
        tokens = [ord(each) * (-1) ** number for number, part in enumerate(parts) for each in part]
        return web.json_response({"tokens": tokens})

    async def _complete(self, request):
        body = await request.json()
        self.asked.append(body | {"prompt": spelled(body["prompt"])})
        whole = self.script.pop(0)
        text = whole[: body["n_predict"]]
        last = {
            "content": text,
            "stop": True,
            "stop_type": "eos" if text == whole else "limit",
            "tokens_predicted": len(text),
            "timings": {"cache_n": 0},
        }
        return web.Response(text=f"data: {json.dumps(last)}\n\n")
