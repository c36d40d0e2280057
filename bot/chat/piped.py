"""The chat as a filter: the answer on stdout, all else on stderr, and choices from stdin, a line each."""

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import cache
from typing import TextIO

from rich.console import RenderableType

from ...adapters.terminal import MESSAGE_CHARACTERS
from ...runner.channel import Button, Form, Post
from . import draw
from .choices import choose
from .connection import Connection
from .session import Session, first


class Piped(Session):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._console = draw.console(stderr=True)
        self._line: asyncio.Future[str] | None = None

    async def print(self, shown: RenderableType) -> None:
        self._console.print(shown)

    async def print_answer(self, post: Post) -> None:
        if sys.stdout.isatty():
            draw.console().print(draw.post(replace(post, notes=())))
        else:
            print(draw.printable(post.text), flush=True)
        for line in post.notes:
            await self.print(draw.note(line))

    def redraw(self) -> None:
        """Drafts are not streamed: a pipe cannot take back what it was given."""

    async def see_through(self) -> None:
        while True:
            await self.until(lambda: not self.unanswered or bool(self.own_cards()))
            if not self.unanswered:
                return
            message = self.own_cards()[0]
            if button := await self._ask_choice(message):
                await self.decide(message, button)
            elif message in self.cards:
                return

    async def _ask_choice(self, message: str) -> Button | None:
        card = self.cards[message]
        await self.print(draw.choices(card.buttons))
        typed = await first(self._read_line(), self.until(lambda: message not in self.cards)) or ""
        button = choose(card, typed)
        if typed.strip() and not button:  # the next line was meant for the next card, so do not try it here
            await self.print(draw.note(f"{typed.strip()[:40]!r} is none of the choices."))
        return button

    async def ask_text(self, form: Form) -> str | None:
        await self.print(draw.note(f"{form.title}: {form.label}", "bold"))
        return await self._read_line()

    async def _read_line(self) -> str | None:
        """None at the end of the input. A read cannot be cancelled, so the next caller takes it over."""
        self._line = self._line or _read_stdin(lambda stdin: stdin.readline(MESSAGE_CHARACTERS + 1))
        line = await asyncio.shield(self._line)
        self._line = None
        return line.removesuffix("\n") if line else None


async def read_message() -> str:
    """All of stdin, or enough of it to be refused."""
    if sys.stdin.isatty():
        print("Type the message, then Ctrl-D.", file=sys.stderr)
    return await _read_stdin(lambda stdin: stdin.read(MESSAGE_CHARACTERS + 1))


def _read_stdin(read: Callable[[TextIO], str]) -> asyncio.Future[str]:
    """In a daemon thread: a silent stdin must not keep the process from exiting."""
    text: Future[str] = Future()
    text.set_running_or_notify_cancel()

    def work() -> None:
        try:
            text.set_result(read(_stdin()))
        except OSError as error:
            text.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(text)


@cache
def _stdin() -> TextIO:
    """Our own reader: Python aborts at exit if a thread is still waiting inside `sys.stdin`."""
    return open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False)
