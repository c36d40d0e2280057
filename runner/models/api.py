"""A `Model` on pydantic-ai's direct API: one streamed attempt for each call."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import AgentRunError, UserError
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model as Client
from pydantic_ai.models import StreamedResponse
from pydantic_ai.settings import ModelSettings

from ..model import ModelError, Reply, Request, Said, Turn, Usage
from .endpoint import Endpoint
from .faults import explain, is_about_images
from .messages import from_response, to_messages, to_parameters
from .text import StreamedText
from .usage import Meter, usage_of

STALL_SECONDS = 180.0  # a reasoning model may think this long in silence
CPU_STALL_SECONDS = 600.0  # a CPU reads a long prompt slowly, and in silence
GAVE_UP = ("error", "abort", "insufficient_system_resource")  # finish reasons of compatible servers


class _Received:
    """What has come of a request so far, which is all that is known if it breaks off."""

    def __init__(self, request: Request, on_text: Callable[[str], None]) -> None:
        self.request = request
        self.written = StreamedText(on_text)
        self.meter = Meter()
        self.stream: StreamedResponse | None = None

    @property
    def usage(self) -> Usage:
        return usage_of(self.stream.get(), self.request, self.meter) if self.stream else Usage()


class ApiModel:
    def __init__(self, endpoint: Endpoint, client: Client) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._client = client
        self._stall_seconds = CPU_STALL_SECONDS if endpoint.provider in ("local", "ollama") else STALL_SECONDS

    async def ask(self, request: Request, on_text: Callable[[str], None], extra_body: object = None) -> Reply:
        received = _Received(request, on_text)
        written = received.written
        try:
            response = (await self._stream(request, received, extra_body)).get()
        except TimeoutError:
            silent = f"{self.name} sent nothing for {self._stall_seconds:g} seconds."
            raise ModelError("lost", silent, usage=received.usage) from None
        except (AgentRunError, UserError) as error:
            if is_about_images(error) and any(isinstance(t, Said) and t.images for t in request.turns):
                # Turned away unbilled. Otherwise one picture would fail every later turn of its conversation.
                turns = [_without_images(turn) for turn in request.turns]
                return await self.ask(replace(request, turns=turns), on_text, extra_body)
            # The cause may quote the key.
            raise explain(error, self._endpoint, received.usage, written.begun) from None
        overran = received.meter.overran(request)
        if response.state == "incomplete" and not overran:
            raise ModelError("lost", f"The answer from {self.name} broke off.", usage=received.usage)
        written.add_sources(response)
        reply = from_response(response, written.text, received.usage)
        if overran:
            return replace(reply, cut_off=True, native="")
        if response.finish_reason == "content_filter":
            declined = f"{self.name} declined to answer this. Try rewording it."
            raise ModelError("refused", declined, usage=reply.usage)
        if response.finish_reason == "error" or _raw_finish_reason(response) in GAVE_UP:
            raise ModelError("lost", f"{self.name} could not finish its answer.", usage=reply.usage)
        return reply

    async def _stream(self, request: Request, received: _Received, extra_body: object) -> StreamedResponse:
        settings = ModelSettings(max_tokens=request.max_tokens, timeout=self._stall_seconds * 2)
        settings["framing_announcement"] = "never"  # it would grant authority to a tag that we never send
        if extra_body:
            settings["extra_body"] = extra_body
        if request.temperature is not None:
            settings["temperature"] = request.temperature
        now = asyncio.get_running_loop().time
        async with (
            asyncio.timeout(self._stall_seconds) as stall,
            model_request_stream(
                self._client,
                to_messages(request, self._client.system),
                model_settings=settings,
                model_request_parameters=to_parameters(request, self._endpoint.tools),
                instrument=False,
            ) as stream,
        ):
            received.stream = stream
            async for event in stream:
                stall.reschedule(now() + self._stall_seconds)
                received.written.read(event)
                received.meter.read(event)
                if received.meter.overran(request):
                    await stream.cancel()
                    break
            return stream


def _raw_finish_reason(response: ModelResponse) -> object:
    return (response.provider_details or {}).get("finish_reason")


def _without_images(turn: Turn) -> Turn:
    if isinstance(turn, Said) and turn.images:
        return Said(f"{turn.text}\n[An image is attached, which you cannot see. Say so if it matters.]")
    return turn
