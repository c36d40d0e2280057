"""A scripted model provider on loopback, which speaks four wire formats and keeps its own bill.

    async with FakeProvider(lambda request: "Hello") as provider:
        async with open_model(provider.env["SAYSO_MODEL"], provider.env) as model: ...

The script, plain or async, is given a `Seen` and returns a str, a `Call`, a list of them, a `Reply`, a
`Fault`, `Dropped`, `HungUp`, `Filtered` or `Raw`. An async generator streams each str that it yields, at its
own pace, whatever the output limit, until it ends or the client leaves.
In a `Reply`, `native` is sent as a thinking signature, and `outside` as tools that the provider ran, after
the words `PREAMBLE`. A search cites `SOURCE`.
"""

import asyncio
import inspect
import itertools
import json
from contextlib import suppress
from dataclasses import dataclass, replace

from aiohttp import web

from fakes.provider_cache import PromptCache, tokens
from fakes.provider_rules import Invalid
from fakes.provider_wires import Anthropic, Chat, Gemini, Responses
from sayso.runner.contracts.model import Call, CallResult, Reply, Usage

KEY = "sk-fake-provider-key"
PREAMBLE = "Let me look."
PIECE = 40  # characters to a streamed chunk


@dataclass(frozen=True)
class Fault:
    """An HTTP error, or with `after`, an error in a stream that has sent that text. Not billed."""

    status: int
    message: str = "Something went wrong"
    retry_after: float | str | None = None  # text is sent as the header, as it is
    code: str | None = None  # OpenAI's code, or Gemini's reason or quota
    after: str | None = None


@dataclass(frozen=True)
class Dropped:
    """A stream that ends after this text, with the connection cut or tidily. Billed."""

    text: str = "Half an ans"
    tidily: bool = False


@dataclass(frozen=True)
class HungUp:
    """The connection is closed before any response. Not billed."""


@dataclass(frozen=True)
class Filtered:
    """A reply that the content filter stops after this text. Billed."""

    text: str = "Well"


@dataclass(frozen=True)
class Raw:
    """Exactly these events, for what only some servers send."""

    events: list


@dataclass(frozen=True)
class Seen:
    instructions: str
    turns: list
    tools: list[str]
    max_tokens: int | None
    body: dict
    size: int


class FakeProvider:
    """`wire` picks the provider that `env` names: compatible, anthropic, openai, google or ollama."""

    def __init__(self, script, *, wire="compatible", model=None, reports_usage=True):
        self.script = script
        self.wire = wire
        self.model = model
        self.reports_usage = reports_usage  # Chat Completions only
        self.context_length = 4096  # as Ollama tells it
        self.requests: list[Seen] = []
        self.refusals: list[str] = []  # of requests that broke the provider's rules
        self.billed: list[Usage] = []
        self.cache = PromptCache()
        self._ids = itertools.count(1)
        self._crashes = []

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        for wire in (Chat, Responses, Anthropic, Gemini):
            app.router.add_post(wire.path, self._handler(wire))
        if self.wire == "ollama":
            app.router.add_get("/api/ps", self._loaded)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.origin}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
        if self._crashes:  # an assertion in a script must fail its test, not pass for a 500
            raise self._crashes[0]

    @property
    def env(self):
        if self.wire == "compatible":
            name = self.model or "fake-model"
            return {"SAYSO_MODEL": name, "SAYSO_MODEL_URL": self.url, "SAYSO_MODEL_KEY": KEY}
        model, url = {
            "anthropic": ("claude-sonnet-4-6", self.origin),
            "openai": ("gpt-5.6-terra", self.url),
            "google": ("gemini-3.8-flash", self.origin),
            "ollama": ("qwen3:8b", self.url),
        }[self.wire]
        return {
            "SAYSO_MODEL": f"{self.wire}:{self.model or model}",
            f"{self.wire.upper()}_BASE_URL": url,
            f"{self.wire.upper()}_API_KEY": KEY,
        }

    async def _loaded(self, _):
        name = self.env["SAYSO_MODEL"].removeprefix("ollama:")
        name += "" if ":" in name else ":latest"
        return web.json_response({"models": [{"name": name, "context_length": self.context_length}]})

    def _handler(self, wire):
        async def handle(request):
            try:
                raw = await request.read()
            except ConnectionError:
                return web.Response(status=400)
            try:
                return await self._serve(request, wire(json.loads(raw)), len(raw))
            except Invalid as error:
                self.refusals.append(str(error))
                return _error(wire, Fault(400, str(error)))
            except Exception as crash:
                self._crashes.append(crash)
                return _error(wire, Fault(400, f"The fake's script raised {crash!r}"))

        return handle

    async def _serve(self, request, wire, size):
        if not {KEY, f"Bearer {KEY}"} & {request.headers.get(name) for name in wire.key_headers}:
            return _error(wire, Fault(401, "Invalid API key"))
        wire.rules(wire.body)
        instructions, turns, tools, max_tokens = wire.read()
        seen = Seen(instructions, _paired(turns), tools, max_tokens, wire.body, size)
        self.requests.append(seen)
        answer = self.script(seen)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, Fault) and answer.after is None:
            return _error(wire, answer)
        if isinstance(answer, HungUp):
            if request.transport:
                request.transport.close()
            return web.Response()
        prompt = self.cache.bill(wire.body) if isinstance(wire, Anthropic) else Usage(input=tokens(size))
        if self.wire == "ollama":  # it drops what does not fit, and counts the rest
            prompt = Usage(input=min(prompt.input, self.context_length))
        stream = _Stream(request)
        if isinstance(answer, Fault):
            words = wire.text(answer.after) if answer.after else []
            await stream.send([*wire.start(Reply(usage=prompt)), *words, wire.error_event(answer)])
        elif isinstance(answer, Raw):
            await stream.send(answer.events)
        elif inspect.isasyncgen(answer):
            await self._trickle(answer, stream, wire, prompt)
        else:
            await self._send(answer, stream, wire, prompt, max_tokens)
        return stream.response

    async def _trickle(self, pieces, stream, wire, prompt):
        text, line = "", len(self.billed)
        self.billed.append(prompt)
        await stream.send(wire.start(Reply(usage=prompt)))
        async for piece in pieces:
            text += piece
            self.billed[line] = replace(prompt, output=tokens(len(text.encode())))
            await stream.send(wire.text(piece))
            await asyncio.sleep(0)
            if not stream.request.transport:
                return
        await stream.send(wire.finish(Reply(text, usage=self.billed[line])))

    async def _send(self, answer, stream, wire, prompt, max_tokens):
        reply = self._written(_as_reply(answer), prompt, max_tokens)
        self.billed.append(reply.usage)
        events = wire.start(reply)
        for name in reply.outside:
            events += wire.text(PREAMBLE) + wire.tool(name)
        for at in range(0, len(reply.text), PIECE):
            events += wire.text(reply.text[at : at + PIECE])
        if not isinstance(answer, Dropped):
            told = reply if self.reports_usage else replace(reply, usage=None)
            events += wire.finish(told, filtered=isinstance(answer, Filtered))
        await stream.send(events)
        if isinstance(answer, Dropped) and not answer.tidily and stream.request.transport:
            stream.request.transport.close()

    def _written(self, reply, prompt, max_tokens):
        """The reply as far as the output limit lets it go, with arguments as JSON text, ids and usage."""
        room = max_tokens * 4 if max_tokens else 2**40
        left, written = room, []
        for text in [reply.text, *(_json(call.args) for call in reply.calls)]:
            if left > 0:
                written.append(text.encode()[:left].decode(errors="ignore"))
            left -= len(text.encode())
        calls = tuple(
            Call(call.name, args, call.id or f"call_{next(self._ids)}")
            for call, args in zip(reply.calls, written[1:], strict=False)
        )
        usage = reply.usage
        if not (usage.input or usage.output):
            usage = replace(prompt, output=max(1, tokens(room - left)), searches=usage.searches)
        usage = replace(usage, output=min(usage.output, room // 4))
        return replace(reply, text=written[0], calls=calls, usage=usage, cut_off=reply.cut_off or left < 0)


class _Stream:
    def __init__(self, request):
        self.request = request
        self.response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})

    async def send(self, events):
        with suppress(ConnectionError):  # the client went away; the bill stands
            await self.response.prepare(self.request)
            await self.response.write("".join(map(_sse, events)).encode())


def _sse(event):
    name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
    return f"{name}data: {_json(event)}\n\n"


def _json(value):
    return value if isinstance(value, str) else json.dumps(value)


def _as_reply(answer):
    match answer:
        case Reply():
            return answer
        case str(text) | Dropped(text) | Filtered(text):
            return Reply(text)
        case Call():
            return Reply(calls=(answer,))
        case list() | tuple():
            return Reply(calls=tuple(answer))
    raise TypeError(f"a script cannot answer {answer!r}")


def _error(wire, fault):
    if fault.message.startswith("<html"):
        return web.Response(text=fault.message, status=fault.status, content_type="text/html")
    headers = {}
    if isinstance(fault.retry_after, str):
        headers["Retry-After"] = fault.retry_after
    elif fault.retry_after is not None and not wire.tells_wait_in_body:
        headers["retry-after-ms"] = f"{fault.retry_after * 1000:g}"
    return web.json_response(wire.error(fault), status=fault.status, headers=headers)


def _paired(turns):
    """Gives each outcome its call, and rejects the histories that real providers reject."""
    if not turns:
        raise Invalid("at least one message is required")
    paired, waiting, used = [], {}, set()
    for turn in turns:
        if isinstance(turn, CallResult):
            if turn.call.id not in waiting:
                raise Invalid(f"the result for {turn.call.id!r} follows no such call")
            turn = replace(turn, call=waiting.pop(turn.call.id))
        elif waiting:
            break
        for call in turn.calls if isinstance(turn, Reply) else ():
            if call.id in used:
                raise Invalid(f"call ids must be unique: {call.id!r}")
            used.add(call.id)
            waiting[call.id] = call
        paired.append(turn)
    if waiting:
        raise Invalid(f"calls without a result straight after them: {list(waiting)}")
    return paired
