"""A reply's text, put together from its stream. Only what is surely meant for people is shown on the way."""

import re
from collections.abc import Callable
from urllib.parse import quote

from pydantic_ai import messages as ai

from . import markup, written_calls

_DOUBTS = (markup.OPENING, markup.CLOSING, markup.WRAPPING, markup.TIME)
DOUBTFUL = re.compile(
    "|".join(each.pattern for each in (*_DOUBTS, written_calls.TAGGED, written_calls.UNTAGGED))
)
LONGEST_MARK = 48
UNFINISHED_MARK = re.compile(r"[<\[{◁`]")


class StreamedText:
    """`opens_in_thought` is None while that is not known of the model: then all must wait for the end."""

    def __init__(self, on_text: Callable[[str], None], opens_in_thought: bool | None) -> None:
        self.begun = False  # whether the model has written anything, even a thought or a call
        self.thought = False  # in its text
        self.opened_in_thought = False
        self._on_text = on_text
        self._opens_in_thought = opens_in_thought
        self._thinking = bool(opens_in_thought)
        self._in_doubt = opens_in_thought is None  # so the rest waits for the end
        self._pieces: list[str] = []
        self._shown: list[str] = []
        self._held = self._gap = ""

    def read(self, event: ai.ModelResponseStreamEvent) -> None:
        self.begun = True
        match event:
            case ai.PartStartEvent(part=ai.TextPart(content=text)):
                self._add(text)
            case ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text)):
                self._add(text)
            case ai.PartStartEvent(part=ai.ThinkingPart()) if not self._pieces:
                # This server keeps thoughts apart.
                self._thinking = self._in_doubt = self._opens_in_thought = False
            case ai.PartStartEvent(part=ai.NativeToolCallPart()) if self._pieces:
                self._gap = "\n\n"  # or the words before a search would run into those after it

    def finish(self, cut_off: bool) -> str:
        whole = "".join(self._pieces)
        text, self.opened_in_thought = markup.for_people(whole, self._opens_in_thought is True)
        unfinished = bool(cut_off and self._opens_in_thought and not markup.CLOSING.search(whole))
        self.thought = unfinished or (text != whole and bool(markup.OPENING.search(whole)))
        self.thought |= self.opened_in_thought
        return "" if unfinished else text

    def show(self, text: str) -> None:
        """What was held back of the final text."""
        shown = "".join(self._shown)
        if text.startswith(shown) and text != shown:
            self._on_text(text[len(shown) :])

    def _add(self, text: str) -> None:
        if not text:
            return
        piece, self._gap = self._gap + text, ""
        self._pieces.append(piece)
        if not self._in_doubt and (safe := self._safe(self._held + piece)):
            self._shown.append(safe)
            self._on_text(safe)

    def _safe(self, text: str) -> str:
        if not self._shown and (opening := markup.OPENING.match(text.lstrip())):
            self._thinking, text = True, text.lstrip()[opening.end() :]
        if self._thinking:
            if not (closing := markup.CLOSING.search(text)):
                self._held = text[-LONGEST_MARK:]
                return ""
            if markup.may_be_mentioned(closing):
                self._in_doubt = True
                return ""
            self._thinking, self.thought, text = False, True, text[closing.end() :]
        if self.thought and not self._shown:
            text = text.lstrip()
        if DOUBTFUL.search(text):
            self._in_doubt = True
            return ""
        mark = UNFINISHED_MARK.search(text, max(0, len(text) - LONGEST_MARK))
        end = mark.start() if mark else len(text)
        if not self._shown and end < LONGEST_MARK and text[:end].isspace():  # a thought may yet follow
            end = 0
        self._held = text[end:]
        return text[:end]


def sources(response: ai.ModelResponse) -> str:
    """A list of the pages that the answer cites. Their titles and addresses were written by others."""
    titles = {
        source.url: source.title or source.url
        for part in response.parts
        if isinstance(part, ai.TextPart)
        for citation in part.citations or ()
        for source in citation.sources
        if source.kind == "web" and source.url.startswith(("https://", "http://"))
    }
    lines = [f"- {_link(url, title)}" for url, title in titles.items()]
    return "\n".join(["\n\nSources:", *lines]) if lines else ""


def _link(url: str, title: str) -> str:
    label = re.sub(r"[\\\[\]<>*_`~&]", r"\\\g<0>", " ".join(title.split()))
    return f"[{label}]({quote(url, safe=':/?#@!$&*+,;=%')})"
