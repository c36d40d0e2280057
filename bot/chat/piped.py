"""The chat as a filter: the answer on stdout, all else on stderr, and choices from stdin, a line each."""

import sys
from dataclasses import replace

from rich.console import RenderableType

from ...runner.channel import Button, Form, Post
from . import draw
from .choices import choose
from .connection import Connection
from .session import Session, first
from .stdin import Stdin
from .text import printable


class Piped(Session):
    def __init__(self, connection: Connection, stdin: Stdin) -> None:
        super().__init__(connection)
        self._console = draw.console(stderr=True)
        self._stdin = stdin

    async def print(self, shown: RenderableType) -> None:
        self._console.print(shown)

    async def print_answer(self, post: Post) -> None:
        if sys.stdout.isatty():
            draw.console().print(draw.post(replace(post, notes=())))
        else:
            print(printable(post.text), flush=True)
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
        typed = await first(self._stdin.read_line(), self.until(lambda: message not in self.cards)) or ""
        button = choose(card, typed)
        if typed.strip() and not button:  # the next line was meant for the next card, so do not try it here
            await self.print(draw.note(f"{typed.strip()[:40]!r} is none of the choices."))
        return button

    async def ask_text(self, form: Form) -> str | None:
        await self.print(draw.note(f"{form.title}: {form.label}", "bold"))
        return await self._stdin.read_line()
