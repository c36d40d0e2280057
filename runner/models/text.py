"""A reply's text, put together from its stream, so that what is shown and what is stored are the same."""

import re
from collections.abc import Callable
from urllib.parse import quote

from pydantic_ai import messages as ai


class StreamedText:
    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.begun = False  # whether the model has written anything, even a thought or a call
        self._on_text = on_text
        self._pieces: list[str] = []
        self._gap = ""

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def read(self, event: ai.ModelResponseStreamEvent) -> None:
        self.begun = True
        match event:
            case ai.PartStartEvent(part=ai.TextPart(content=text)):
                self._add(text)
            case ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text)):
                self._add(text)
            case ai.PartStartEvent(part=ai.NativeToolCallPart()) if self._pieces:
                self._gap = "\n\n"  # or the words before a search would run into those after it

    def add_sources(self, response: ai.ModelResponse) -> None:
        """Lists the pages that the answer cites. Their titles and addresses were written by others."""
        titles = {
            source.url: source.title or source.url
            for part in response.parts
            if isinstance(part, ai.TextPart)
            for citation in part.citations or ()
            for source in citation.sources
            if source.kind == "web" and source.url.startswith(("https://", "http://"))
        }
        if titles:
            self._gap = "\n\n"
            self._add("\n".join(["Sources:", *(f"- {_link(url, title)}" for url, title in titles.items())]))

    def _add(self, text: str) -> None:
        if text:
            piece, self._gap = self._gap + text, ""
            self._pieces.append(piece)
            self._on_text(piece)


def _link(url: str, title: str) -> str:
    label = re.sub(r"[\\\[\]<>*_`~&]", r"\\\g<0>", " ".join(title.split()))
    return f"[{label}]({quote(url, safe=':/?#@!$&*+,;=%')})"
