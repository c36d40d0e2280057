"""A person at `sayso chat`, on the terminal channel's real socket."""

import asyncio
import io
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from fakes.platform import FakePlatform, Shown
from sayso.adapters.terminal import OWNER, PLACE, TerminalChannel
from sayso.bot.chat import draw
from sayso.bot.chat.connection import BotSocket, Lost, new_id
from sayso.bot.chat.piped import Piped
from sayso.runner.contracts.channel import Form


class Chat(Piped):
    """The real session, which decides what is printed."""

    async def prints(self, message, post):
        self.printed = False
        await self.show(message, post)
        return self.printed

    async def print(self, shown):
        self.printed = True


class FakeTerminal(FakePlatform):
    """Everyone is the owner. A chat that ends is opened again, on an empty screen."""

    name = "terminal"
    env = property(lambda self: {})
    online = property(lambda self: self._open.is_set())

    async def __aenter__(self):
        self._folder = TemporaryDirectory()
        self._home, self._open = Path(self._folder.name), asyncio.Event()
        self._chatting = None
        return self

    async def __aexit__(self, *error):
        await self._leave()
        self._folder.cleanup()

    def channel(self):
        fake = self

        class Attended(TerminalChannel):
            async def listen(self, inbox):
                try:
                    await super().listen(inbox)
                finally:
                    await fake._leave()

            async def send(self, place, part, key):
                if fake._chatting:
                    await fake._chat()
                return await super().send(place, part, key)

        return Attended(self._home)

    async def _chat(self):
        self._chatting = self._chatting or asyncio.create_task(self._follow())
        await asyncio.wait_for(self._open.wait(), 20)
        return self._connection

    async def _leave(self):
        chatting, self._chatting = self._chatting, None
        if chatting:
            chatting.cancel()
            await asyncio.wait([chatting])

    async def _follow(self):
        while True:
            with suppress(Lost):
                async with BotSocket.open(self._home, attach=True) as self._connection:
                    self.shown = [_seen(*card) for card in self._connection.open_cards.items()]
                    chat = Chat(self._connection, None)
                    self._open.set()
                    try:
                        while True:
                            await self._show_next(chat)
                    finally:
                        self._open.clear()

    async def _show_next(self, chat):
        async with self._connection.next_post() as (message, post):
            fault = self.faults and self.faults.pop(0)
            if fault != "500" and (not post or post.is_progress or await chat.prints(message, post)):
                self.shown = [shown for shown in self.shown if shown.id != message]
                self.shown += [_seen(message, post)] if post else []
            if fault:  # the chat dies before it has said that it printed the post
                raise Lost

    def person(self, number):
        return OWNER.id

    def name_of(self, number):
        return OWNER.name

    async def say(self, person, text):
        await (await self._chat()).say(text, new_id())
        return PLACE

    async def command(self, person, text, *, chat=None):
        return _seen("", await (await self._chat()).command(text)).text

    async def card(self, button="Approve", place=None):
        await self._chat()
        return await super().card(button, place)

    async def press(self, person, shown, label, *, typed=None):
        connection = await self._chat()
        answer = await connection.press(shown.buttons[label])
        return await connection.press(answer.button, typed) if isinstance(answer, Form) else answer

    async def cut(self):
        await self._leave()


def _seen(message, post):
    console = Console(file=io.StringIO(), width=draw.PIPE_WIDTH)
    console.print(draw.post(post))
    saved = [Path(note.removeprefix("Saved ")) for note in post.notes if note.startswith("Saved ")]
    file = next(((path.name, path.read_bytes()) for path in saved), None)
    buttons = {button.label: button.id for button in post.buttons}
    return Shown(PLACE, message, console.file.getvalue(), buttons, file=file)
