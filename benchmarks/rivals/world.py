"""A Telegram and a model that any bot can talk to, and a stopwatch on the bot between them."""

import asyncio
import itertools
import json
import os
import signal
import time
from contextlib import asynccontextmanager, suppress

import psutil
from aiohttp import web

from fakes.telegram import BOT, FakeTelegram

ANSWER = "Hello from the model"
GAP = 0.1  # seconds between timed messages, so that pacing is not what is measured


class World(FakeTelegram):
    """The tests' fakes hold sayso to its own few methods. This accepts whatever a bot asks."""

    def __init__(self):
        super().__init__(rate_limits=False, check=False)
        self.thinking = 0  # seconds that the model takes
        self.request_sizes = []
        self.polled = asyncio.Event()
        self._numbers.default_factory = lambda: itertools.count(1000)  # past any that a home has seen
        self._answers = {}  # chat -> a future for the time at which it shows the whole answer
        self.chats = itertools.count(2000)  # the ids of those to come

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/bot{token}/{method}", self._telegram)
        app.router.add_post("/v1/chat/completions", self._model)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def exchange(self):
        """Say hi in the next chat. Returns the seconds until the whole answer is shown."""
        start, place = time.perf_counter(), await self.say(next(self.chats) - 1000, "hi")
        self._answers[place.chat] = asyncio.get_running_loop().create_future()
        return await self._answers[place.chat] - start

    async def _telegram(self, request):
        method, given, result = request.match_info["method"], await request.post(), True
        if method == "getMe":
            result = BOT
        elif method == "getUpdates":
            self.polled.set()
            offset, timeout = (float(given.get(name, 0)) for name in ("offset", "timeout"))
            result = await self._getUpdates(offset, 100, timeout, ["message"])
        elif method == "getWebhookInfo":
            result = {"url": "", "has_custom_certificate": False, "pending_update_count": 0}
        elif method in ("sendMessage", "editMessageText"):
            chat, text = given["chat_id"], given["text"]
            result = self._message(int(chat), None) | {"from": BOT, "text": text}
            if ANSWER in text and not self._answers[chat].done():
                self._answers[chat].set_result(time.perf_counter())
        return web.json_response({"ok": True, "result": result})

    async def _model(self, request):
        body = await request.read()
        self.request_sizes.append(len(body))
        await asyncio.sleep(self.thinking)
        head = {"id": "chatcmpl-1", "created": 1, "model": "fake-model"}
        usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 105}
        said = {"role": "assistant", "content": ANSWER}
        if not json.loads(body).get("stream"):
            choices = [{"index": 0, "message": said, "finish_reason": "stop"}]
            return web.json_response(head | {"object": "chat.completion", "choices": choices, "usage": usage})
        chunks = [
            {"choices": [{"index": 0, "delta": said, "finish_reason": None}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage},
        ]
        events = [json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
        text = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
        return web.Response(text=text, content_type="text/event-stream")


class Running:
    """A bot's process, with any children."""

    def __init__(self, world, pid, first_reply):
        self.world, self.process, self.first_reply = world, psutil.Process(pid), first_reply

    def _family(self):
        return [self.process, *self.process.children(recursive=True)]

    def cpu(self):
        return sum(sum(process.cpu_times()[:4]) for process in self._family())

    def megabytes(self):
        return sum(process.memory_info().rss for process in self._family()) / 1e6

    async def settle(self):
        """Wait, within reason, for what it does after answering."""
        for _ in range(40):
            before = self.cpu()
            await asyncio.sleep(0.5)
            if self.cpu() - before < 0.015:
                return

    async def one_by_one(self, messages):
        """Returns each message's seconds, and the mean CPU seconds."""
        times, before = [], self.cpu()
        for _ in range(messages):
            async with asyncio.timeout(120):
                times.append(await self.world.exchange())
            await asyncio.sleep(GAP)
        await self.settle()
        return times, (self.cpu() - before) / messages


def surroundings(folder):
    """No key, proxy or setting of the caller's reaches a bot."""
    return {"HOME": str(folder), "PATH": os.environ["PATH"], "PYTHONPATH": os.environ.get("PYTHONPATH", "")}


@asynccontextmanager
async def running(world, folder, command, env):
    """Start a bot, and time its first answer. The message waits for a poll: Hermes drops earlier ones."""
    log, start = folder / "log.txt", time.perf_counter()
    world.polled.clear()
    with log.open("w") as output:
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=folder,
            env=surroundings(folder) | env,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        async with asyncio.timeout(120):
            await world.polled.wait()
            await world.exchange()
        yield Running(world, process.pid, time.perf_counter() - start)
    except Exception as error:
        error.add_note(f"The bot's log ends:\n{log.read_text()[-3000:]}")
        raise
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
