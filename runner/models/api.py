"""A `Model` on pydantic-ai's direct API: one streamed attempt for each call."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import quote

from pydantic_ai.direct import model_request_stream
from pydantic_ai.exceptions import AgentRunError, UserError
from pydantic_ai.messages import ModelResponse, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.models import Model as Client
from pydantic_ai.settings import ModelSettings

from ..model import ModelError, Reply, Request, Said, Turn
from .endpoint import Endpoint
from .faults import explain, is_about_images
from .messages import from_response, to_messages, to_parameters

STALL_SECONDS = 180.0  # a reasoning model may think this long in silence


class ImagesRefused(Exception):
    pass


class ApiModel:
    def __init__(self, endpoint: Endpoint, client: Client, stall_seconds: float | None = None) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._client = client
        self._stall_seconds = stall_seconds or STALL_SECONDS

    async def ask(self, request: Request, on_text: Callable[[str], None], extra_body: object = None) -> Reply:
        try:
            return await self._attempt(request, on_text, extra_body)
        except ImagesRefused:
            # Turned away unbilled. Otherwise one picture would fail every later turn of its conversation.
            turns = [_without_images(turn) for turn in request.turns]
            return await self._attempt(replace(request, turns=turns), on_text, extra_body)

    async def _attempt(self, request: Request, on_text: Callable[[str], None], extra_body: object) -> Reply:
        try:
            response = await self._stream(request, on_text, extra_body)
        except TimeoutError:
            raise ModelError(
                "lost", f"{self.name} sent nothing for {self._stall_seconds:g} seconds."
            ) from None
        except (AgentRunError, UserError) as error:
            if is_about_images(error) and any(isinstance(t, Said) and t.images for t in request.turns):
                raise ImagesRefused from None
            raise explain(error, self._endpoint) from None  # the cause may quote the key
        if response.finish_reason == "content_filter":
            raise ModelError("refused", f"{self.name} declined to answer this. Try rewording it.")
        if response.finish_reason == "error" or response.state == "incomplete":
            raise ModelError("lost", f"The answer from {self.name} broke off.")
        reply = from_response(response, request)
        if sources := _sources(response):
            on_text(sources)
        return replace(reply, text=reply.text + sources)

    async def _stream(
        self, request: Request, on_text: Callable[[str], None], extra_body: object
    ) -> ModelResponse:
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
            async for event in stream:
                stall.reschedule(now() + self._stall_seconds)
                match event:
                    case (
                        PartStartEvent(part=TextPart(content=text))
                        | PartDeltaEvent(delta=TextPartDelta(content_delta=text))
                    ) if text:
                        on_text(text)
            return stream.get()


def _without_images(turn: Turn) -> Turn:
    if isinstance(turn, Said) and turn.images:
        return Said(f"{turn.text}\n[An image is attached, which you cannot see. Say so if it matters.]")
    return turn


def _sources(response: ModelResponse) -> str:
    """The pages that the answer cites, as Markdown. Their titles and addresses were written by others."""
    titles = {
        source.url: source.title or source.url
        for part in response.parts
        if isinstance(part, TextPart)
        for citation in part.citations or ()
        for source in citation.sources
        if source.kind == "web" and source.url.startswith(("https://", "http://"))
    }
    links = [f"- [{_escape(title)}]({quote(url, safe=':/?#@!$&*+,;=%')})" for url, title in titles.items()]
    return "\n\nSources:\n" + "\n".join(links) if links else ""


def _escape(title: str) -> str:
    return re.sub(r"[\\\[\]<>*_`~&]", r"\\\g<0>", " ".join(title.split()))
