"""What the adapter keeps across restarts: upgraded groups and open forms."""

import json
import time

import telegram

from .. import Inbox

OPEN_FORMS = 200


class Upgrades:
    """A group that becomes a supergroup gets a new id. The runner only ever sees the first one."""

    def __init__(self, inbox: Inbox, saved: dict[str, str]) -> None:
        self._inbox = inbox
        self._current = _section(saved, "upgrade:")
        self._first = {new: old for old, new in self._current.items()}

    def current(self, chat: str) -> str:
        return self._current.get(chat, chat)

    def first(self, chat: str) -> str:
        return self._first.get(chat, chat)

    async def notice(self, message: telegram.Message | None) -> None:
        """Telegram announces an upgrade in both chats."""
        if message and message.migrate_to_chat_id:
            await self.record(str(message.chat_id), str(message.migrate_to_chat_id))
        elif message and message.migrate_from_chat_id:
            await self.record(str(message.migrate_from_chat_id), str(message.chat_id))

    async def record(self, old: str, new: str) -> None:
        await self._inbox.save(f"upgrade:{old}", new)
        self._current[old], self._first[new] = new, old


class Forms:
    """Prompts that await a reply. One stays after its reply, which may be corrected or delivered again."""

    def __init__(self, inbox: Inbox, saved: dict[str, str]) -> None:
        self._inbox = inbox
        self._open = {prompt: json.loads(form) for prompt, form in _section(saved, "form:").items()}

    def button(self, prompt: str, person: str) -> str | None:
        form = self._open.get(prompt)
        return form["button"] if form and form["person"] == person else None

    async def record(self, prompt: str, person: str, button: str) -> None:
        self._open[prompt] = {"person": person, "button": button, "at": time.time()}
        await self._inbox.save(f"form:{prompt}", json.dumps(self._open[prompt]))
        if len(self._open) > OPEN_FORMS:
            oldest = min(self._open, key=lambda prompt: self._open[prompt]["at"])
            del self._open[oldest]
            await self._inbox.save(f"form:{oldest}", None)


def _section(saved: dict[str, str], prefix: str) -> dict[str, str]:
    return {key.removeprefix(prefix): value for key, value in saved.items() if key.startswith(prefix)}
