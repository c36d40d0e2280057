"""Polls for updates, and confirms each to Telegram only once the inbox has it."""

import asyncio
import logging
import re
from collections import defaultdict
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any

import telegram
from telegram import Bot, CallbackQuery, MessageReactionUpdated, Update

from ...runner.channel import Command, Form, Inbox, Message, NotSent, Place, Post, Press, Refused
from . import reading
from .api import BadToken, outcomes
from .drawing import form_prompt, split
from .saved import Forms, Upgrades
from .sending import Pacer, Sender, message_id

log = logging.getLogger(__name__)

POLL_SECONDS = 25
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0


class Receiver:
    def __init__(
        self, bot: Bot, inbox: Inbox, sender: Sender, pacer: Pacer, upgrades: Upgrades, forms: Forms
    ) -> None:
        self._bot = bot
        self._inbox = inbox
        self._sender = sender
        self._pacer = pacer
        self._upgrades = upgrades
        self._forms = forms
        self._delivered: set[int] = set()  # the inbox has these, but Telegram has not been told
        self._errands = asyncio.TaskGroup()

    async def run(self) -> None:
        """Returns only by raising."""
        try:
            async with self._errands:
                self._on_the_side(self._publish_commands())
                await self._poll()
        except* BadToken as rejected:
            raise rejected.exceptions[0] from None

    async def _poll(self) -> None:
        offset, online, pause = None, False, _FIRST_PAUSE
        while True:
            try:
                with outcomes():
                    updates = await self._bot.get_updates(
                        offset,
                        timeout=POLL_SECONDS if online else 0,
                        allowed_updates=(Update.MESSAGE, Update.CALLBACK_QUERY, Update.MESSAGE_REACTION),
                    )
                if not online:
                    self._inbox.connected()
                await self._deliver(updates)
            except BadToken:
                raise
            except Exception as error:
                self._inbox.disconnected(str(error) or type(error).__name__)
                asked = error.retry_after if isinstance(error, NotSent) else None
                await asyncio.sleep(max(pause, asked or 0))
                offset, online, pause = None, False, min(2 * pause, _LONGEST_PAUSE)
            else:
                # No offset outlasts a quiet spell or an outage, after which Telegram may number afresh.
                offset = updates[-1].update_id + 1 if updates else None
                online, pause = True, _FIRST_PAUSE

    async def _deliver(self, updates: Sequence[Update]) -> None:
        """Chats go side by side, each in order, and one that fails stops only itself."""
        self._delivered &= {update.update_id for update in updates}
        chats = defaultdict(list)
        for update in updates:
            if update.update_id not in self._delivered:
                await self._notice_upgrade(update.message)
                chat = update.effective_chat
                chats[self._upgrades.first(str(chat.id)) if chat else ""].append(update)
        for error in await asyncio.gather(
            *map(self._deliver_in_order, chats.values()), return_exceptions=True
        ):
            if error:
                raise error

    async def _deliver_in_order(self, updates: list[Update]) -> None:
        for update in updates:
            if update.callback_query:
                await self._on_press(update.callback_query)
            elif update.message:
                await self._on_message(update.message)
            elif update.message_reaction:
                await self._on_reaction(update.message_reaction)
            self._delivered.add(update.update_id)

    async def _notice_upgrade(self, message: telegram.Message | None) -> None:
        if message and (message.migrate_from_chat_id or message.migrate_to_chat_id):
            old, new = message.migrate_from_chat_id, message.migrate_to_chat_id
            await self._upgrades.record(str(old or message.chat_id), str(new or message.chat_id))

    async def _on_message(self, message: telegram.Message) -> None:
        me = self._bot.bot
        if message.from_user == me:
            return
        place, sender, private = self._place(message), reading.sender(message), message.chat.type == "private"
        self._sender.meet(sender)
        unique = f"{me.id}:{message_id(message)}"  # each bot has its own numbering of a chat
        prompt = message.reply_to_message
        if prompt and message.text and (button := self._forms.button(message_id(prompt), sender.id)):
            answer = await self._inbox.press(Press(sender, button, message.text))
            self._on_the_side(self._answer_in_chat(place, sender.id, answer, message.message_id))
        elif command := reading.command(message, me, dict(self._inbox.commands)):
            await self._inbox.command(Command(place, unique, sender, command, private, discreet=False))
        else:
            (text, mentioned), files = reading.words(message, me), reading.attachments(message)
            addressed = private or mentioned or reading.replies_to(message, me)
            if text or files or mentioned:
                await self._inbox.receive(Message(place, unique, sender, text, private, addressed, files))

    async def _on_reaction(self, change: MessageReactionUpdated) -> None:
        liked = reading.thumb(change.new_reaction)
        if change.user and liked != reading.thumb(change.old_reaction):
            place = Place("telegram", self._upgrades.first(str(change.chat.id)))
            await self._inbox.react(place, message_id(change), reading.person(change.user), liked)

    async def _on_press(self, query: CallbackQuery) -> None:
        if query.data:
            presser = reading.person(query.from_user)
            self._sender.meet(presser)
            answer = await self._inbox.press(Press(presser, query.data))
            self._on_the_side(self._answer_press(query, presser.id, answer))

    async def _answer_press(self, query: CallbackQuery, presser: str, answer: str | Form) -> None:
        if isinstance(answer, Form):
            place = (
                self._place(query.message) if query.message else Place("telegram", str(query.from_user.id))
            )
            try:
                await self._answer_in_chat(place, presser, answer)
                answer = "Reply to the message that I just sent."
            except Exception:
                log.exception("Could not open a form on Telegram")
                answer = "That did not go through. Please press again."
        toast = answer.encode("utf-16-le", "replace")[:400].decode("utf-16-le", "ignore")
        with suppress(Refused), outcomes():  # too late to answer, but the press stands
            await self._bot.answer_callback_query(query.id, toast)

    async def _answer_in_chat(
        self, place: Place, person: str, answer: str | Form, reply_to: int | None = None
    ) -> None:
        post = form_prompt(answer, person) if isinstance(answer, Form) else Post(text=answer, plain=True)
        for part in split(post) if answer else ():
            await self._pacer.wait(place.chat)
            sent = await self._sender.send(place, part, reply_to=reply_to, force_reply=bool(part.notify))
            if isinstance(answer, Form):
                await self._forms.record(sent, person, answer.button)

    async def _publish_commands(self) -> None:
        menu = [
            (name, (summary or name)[:256])
            for name, summary in self._inbox.commands
            if re.fullmatch("[a-z0-9_]{1,32}", name)
        ]
        await self._bot.set_my_commands(menu[:100])

    def _place(self, message: telegram.MaybeInaccessibleMessage) -> Place:
        topic = (
            message.message_thread_id
            if isinstance(message, telegram.Message) and message.is_topic_message
            else None
        )
        return Place("telegram", self._upgrades.first(str(message.chat.id)), str(topic or ""))

    def _on_the_side(self, errand: Coroutine[Any, Any, None]) -> None:
        """Polling neither waits for an errand nor fails with it."""

        async def run() -> None:
            try:
                await errand
            except Exception as error:
                log.warning("A request to Telegram failed: %s", error)

        self._errands.create_task(run()).add_done_callback(lambda _: errand.close())
