"""The turns that the model sees. They only grow, so that a provider's cache keeps working."""

import json
from collections import defaultdict
from dataclasses import replace

from ..contracts.model import CallResult, Reply, Said, Turn
from .events import Asked, Compacted, Ended, Noted, Replied
from .tasks import Action

WAITING = "Waiting: this has not finished. Its outcome will come in a later message. Do not call it again."
SHRINK_ABOVE = 400  # characters


class Transcript:
    def __init__(self) -> None:
        self.opening: list[Turn] = []  # the summary of what has left the window
        self.turns: list[Turn] = []
        self._unanswered: list[Action] = []  # the calls of the last reply
        self._news: defaultdict[str, list[Said]] = defaultdict(list)  # by task, until its next model call
        self._requests: dict[str, str] = {}  # how each task's message began
        self._last = ""  # the task that last asked the model
        self._handles: dict[int, str] = {}  # by position, for turns that can be read again in full

    def upcoming(self, task: str) -> list[Turn]:
        """The whole prompt, if this task asked the model now."""
        return [*self.opening, *self.turns, *self._additions(task)]

    def _additions(self, task: str) -> list[Turn]:
        outcomes = [
            CallResult(a.call, a.result.text, a.status != "done") if a.result else CallResult(a.call, WAITING)
            for a in self._unanswered
        ]
        images = tuple(image for a in self._unanswered if a.result for image in a.result.images)
        pictures = [Said("[Images from the calls above]", images)] if images else []
        own = self._news.get(task, [])
        if not own and task != self._last and task in self._requests:
            own = [Said(f"[Now go on with the earlier request: {self._requests[task]}]")]
        return [*outcomes, *pictures, *self._news.get("", ()), *own]

    def asked(self, event: Asked) -> None:
        self._requests[event.task] = event.text[:200]
        speaker = "" if event.private else f"{event.person.name or event.person.id}: "
        self._news[event.task].append(Said(f"{speaker}{event.text}\n[{event.clock}]"))

    def noted(self, event: Noted) -> None:
        news = self._news[event.task]
        # What was known beforehand goes before the message, so that the request is what comes last.
        earlier = event.about in ("overheard", "recalled")
        news.insert(len(news) - 1 if earlier else len(news), Said(event.text, event.images))

    def joined(self, task: str, into: str) -> None:
        self._news[into] += self._news.pop(task, [])

    def prompted(self, task: str) -> None:
        for position, action in enumerate(self._unanswered, len(self.turns)):
            self._handles[position] = action.id
        self.turns += self._additions(task)
        self._unanswered, self._last = [], task
        self._news.pop("", None)
        self._news.pop(task, None)

    def replied(self, event: Replied, actions: list[Action]) -> None:
        if event.text or event.calls or event.native:
            self.turns.append(Reply(event.text, event.calls, paused=event.paused, native=event.native))
        self._unanswered = actions

    def finished(self, action: Action) -> None:
        if action.result and action not in self._unanswered:
            call = f"{action.call.name} {json.dumps(action.call.args, ensure_ascii=False)[:200]}"
            text = f"[The waiting call {call} is now {action.status}]\n{action.result.text}"
            self._news[action.result.task].append(Said(text, action.result.images))

    def ended(self, event: Ended) -> None:
        self._news[""] += self._news.pop(event.task, [])
        if event.outcome != "done":
            self._news[""].append(Said(f"[That task is over; do not resume it unasked. {event.text}]"))

    def compacted(self, event: Compacted) -> None:
        record = ["On record:", *event.record] if event.record else []
        text = "\n".join([event.summary, *record]).strip()
        self.opening = [Said(f"[Earlier in this conversation]\n{text}")] if text else []
        last_reply = max((n for n, turn in enumerate(self.turns) if isinstance(turn, Reply)), default=0)
        for position, turn in enumerate(self.turns[:last_reply]):
            if isinstance(turn, CallResult) and len(turn.text) > SHRINK_ABOVE:
                stub = f'{turn.text[:100]}… [The rest: read_result(handle="{self._handles[position]}")]'
                self.turns[position] = replace(turn, text=stub)
