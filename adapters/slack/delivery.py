"""Hands each chat's messages to the inbox in order: first what was missed, then what arrives."""

import asyncio
import json
import logging
import time
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from ...runner.channel import Inbox, Message, Refused
from . import files, history
from .api import Api, Json, PatientApi, persist
from .people import People
from .reading import is_said, read_command, read_message
from .recent import Recent

log = logging.getLogger(__name__)

CATCH_UP_SECONDS = 7 * 86_400
RETRY_SECONDS = 600  # a mention this fresh may yet be redelivered, so it is not filed as overheard
DISORDER_SECONDS = 2  # events can overtake each other, so a cursor stays this far behind
SWEPT_CHATS = 500
SWEEP_PAUSE_SECONDS = 8  # once rate limited; leaves part of the allowance to chats where someone waits
FOLLOWED_THREADS = 20


@dataclass
class Progress:
    cursor: float  # all that was said in the chat up to here is stored
    threads: dict[str, float] = field(default_factory=dict)  # when the bot was last addressed in each
    saved: float = 0  # the cursor that the store holds


class Delivery:
    def __init__(self, api: Api, people: People, inbox: Inbox, saved: dict[str, str]) -> None:
        self._api, self._people, self._inbox = api, people, inbox
        self._since = float(saved["since"])
        self._progress = {
            key.removeprefix("chat:"): Progress(*json.loads(value))
            for key, value in saved.items()
            if key.startswith("chat:")
        }
        self._behind: set[str] = set()
        self._listed = asyncio.Event()
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._delivered: Recent[tuple[str, str], None] = Recent(10_000)
        self._patient = PatientApi(api)

    def fall_behind(self) -> None:
        """Hold new messages back until `catch_up` has learnt which chats may have older ones."""
        self._listed.clear()

    async def catch_up(self) -> None:
        chats = await history.chats(self._patient)
        self._behind = set(chats)
        self._patient.rate_limited = False
        self._listed.set()
        chats.sort(key=lambda chat: -self._progress[chat].cursor if chat in self._progress else 0)
        slots = asyncio.Semaphore(4)

        async def sweep(chat: str) -> None:
            async with slots:
                if self._patient.rate_limited and chat in self._behind:
                    await asyncio.sleep(SWEEP_PAUSE_SECONDS)
                async with self._turn(chat):
                    await self._catch_up_on(chat)

        async with asyncio.TaskGroup() as sweeps:
            for chat in chats[:SWEPT_CHATS]:
                sweeps.create_task(sweep(chat))

    async def on_event(self, event: Json) -> None:
        if event["type"] not in ("message", "app_mention") or not self._is_theirs(event):
            return
        chat = event["channel"]
        async with self._turn(chat):
            await self._listed.wait()
            await self._catch_up_on(chat)
            await self._deliver(chat, event)
            await self._advance(chat, float(event["ts"]) - DISORDER_SECONDS)

    def _turn(self, chat: str) -> asyncio.Lock:
        return self._turns.setdefault(chat, asyncio.Lock())

    def _is_theirs(self, event: Json) -> bool:
        return is_said(event) and not self._people.is_me(event)

    def _progress_in(self, chat: str) -> Progress:
        return self._progress.setdefault(chat, Progress(self._since))

    async def _catch_up_on(self, chat: str) -> None:
        if chat not in self._behind:
            return
        behind = self._behind  # a new connection makes a new set, which this reading must not satisfy
        try:
            await self._deliver_missed(chat)
        except Refused as error:
            log.warning("Cannot catch up on slack:%s: %s", chat, error)
        behind.discard(chat)

    async def _deliver_missed(self, chat: str) -> None:
        progress, started = self._progress_in(chat), time.time()
        horizon = started - CATCH_UP_SECONDS
        after = max(progress.cursor, horizon)
        followed = [thread for thread, addressed in progress.threads.items() if addressed > horizon]
        for event in await history.missed(self._patient, chat, after, followed):
            if self._is_theirs(event):
                await self._deliver(chat, event)
            # The reading took several calls, and is complete only up to the first.
            await self._advance(chat, min(float(event["ts"]), started - DISORDER_SECONDS))
        if progress.cursor > max(after, progress.saved):
            await self._save(chat)

    async def _deliver(self, chat: str, event: Json, overheard: bool = False) -> None:
        if (chat, event["ts"]) in self._delivered:
            return
        described = [await files.describe(self._patient, file) for file in event.get("files", ())]
        message = await read_message(chat, event | {"files": described}, self._people)
        if overheard:
            message = replace(message, addressed=False)
        commands = [name for name, _ in self._inbox.commands]
        if command := read_command(message, event, self._people.me, commands):
            try:  # only once: a late "stop" would stop the wrong task
                await self._inbox.command(command)
            except Exception:
                log.exception("A command in slack:%s failed", chat)
        else:
            if message.addressed and message.place.thread:
                await self._follow(message)
            await persist(lambda: self._inbox.receive(message))
        self._delivered[chat, event["ts"]] = None

    async def _follow(self, message: Message) -> None:
        """Remember a thread for catching up, and fill in its beginning if the bot never heard it."""
        chat, thread = message.place.chat, message.place.thread
        threads = self._progress_in(chat).threads
        new = threads.pop(thread, None) is None
        threads[thread] = float(message.id)
        if len(threads) > FOLLOWED_THREADS:
            del threads[next(iter(threads))]
        if new and thread != message.id:
            if message.private or (chat, thread) not in self._delivered:
                await self._fill_in(message)
            await self._save(chat)

    async def _fill_in(self, message: Message) -> None:
        chat, thread = message.place.chat, message.place.thread
        try:
            events = await history.earlier(self._api, chat, thread, before=message.id)
        except Exception as error:
            log.warning("Answering in %s without its earlier messages: %r", message.place, error)
            return
        fresh = max(self._since, time.time() - RETRY_SECONDS)
        for event in filter(self._is_theirs, events):
            if message.private and event["ts"] == thread:
                await self._copy_root(event, message)
            else:
                await self._deliver(chat, event, overheard=float(event["ts"]) < fresh)

    async def _copy_root(self, event: Json, reply: Message) -> None:
        """In a DM the root was delivered to the unthreaded conversation, so its copy needs another id."""
        root = await read_message(reply.place.chat, event, self._people)
        copy = replace(root, place=reply.place, id=f"root:{root.id}", addressed=False)
        await persist(lambda: self._inbox.receive(copy))

    async def _advance(self, chat: str, cursor: float) -> None:
        progress = self._progress_in(chat)
        progress.cursor = max(progress.cursor, cursor)
        if progress.cursor >= progress.saved + 1:  # a stale cursor only costs some redelivery
            await self._save(chat)

    async def _save(self, chat: str) -> None:
        progress = self._progress[chat]
        value = json.dumps([progress.cursor, progress.threads])
        await persist(lambda: self._inbox.save(f"chat:{chat}", value))
        progress.saved = progress.cursor
