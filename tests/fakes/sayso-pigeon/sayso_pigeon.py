"""An adapter from outside sayso, for Pigeon: a made-up service with DMs, buttons and commands."""

import asyncio
from dataclasses import asdict, replace

import aiohttp

from sayso.adapters import (
    Channel,
    Command,
    Finding,
    Form,
    Message,
    NotSent,
    Person,
    Place,
    Platform,
    PlatformRefused,
    Press,
    Token,
    Url,
)


class Pigeon(Platform):
    name = "pigeon"
    command_prefix = "!"
    guide = "Copy the ring from your loft's page."

    ring: Token
    url: Url = "https://pigeon.example"

    def build(self):
        return PigeonChannel(self)

    async def check(self, named):
        try:
            await self.call("hello")
        except PlatformRefused as error:
            return [Finding("pigeon ring", "fault", str(error), "PIGEON_RING", "Copy it again.")]
        return [Finding("pigeon ring", "ok", "The loft knows it.")]

    async def call(self, method, **given):
        given["ring"] = self.ring.get_secret_value()
        try:
            async with aiohttp.request("POST", f"{self.url}/{method}", json=given) as response:
                if response.status == 429:
                    raise NotSent("The loft is busy", float(response.headers["Retry-After"]))
                if response.status == 403:
                    raise PlatformRefused(await response.text())
                response.raise_for_status()
                return await response.json()
        except aiohttp.ClientConnectorError as error:
            raise NotSent("Cannot reach the loft") from error


class PigeonChannel(Channel):
    name, command_prefix = Pigeon.name, Pigeon.command_prefix

    def __init__(self, pigeon):
        self._call, self._online = pigeon.call, False

    async def listen(self, inbox):
        try:
            while True:
                events = await self._call("events")
                self._online = True
                inbox.connected()
                for event in events:
                    await self._call("done", id=event["id"], answer=await self._deliver(event, inbox))
                await asyncio.sleep(0.02)
        finally:
            self._online = False

    async def _deliver(self, event, inbox):
        place, sender = Place(self.name, event["user"]), Person(f"pigeon:{event['user']}", event["name"])
        text = event["text"]
        if "button" in event:
            answer = await inbox.press(Press(sender, event["button"], text))
            return asdict(answer) if isinstance(answer, Form) else answer
        if text.startswith("!"):
            answer = await inbox.command(Command(place, event["id"], sender, text[1:], True, discreet=True))
            return answer and answer.text
        return await inbox.receive(Message(place, event["id"], sender, text, private=True))

    async def send(self, place, part, key):
        if not self._online:
            raise NotSent("Not connected to the loft")
        await self.edit(place, key, part)
        return key

    async def find(self, place, part, key, since):
        return None  # a resend has the same id, so it cannot show twice

    async def edit(self, place, message, part):
        file = part and part.file and [part.file.name, part.file.data.hex()]
        post = part and asdict(replace(part, file=None))
        await self._call("put", chat=place.chat, id=message, post=post, file=file)

    async def direct(self, person):
        return Place(self.name, person.removeprefix("pigeon:"))
