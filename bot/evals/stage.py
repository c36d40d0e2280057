"""Plays one case through the real runner in a scratch home, in the parts of requester and approvers."""

import asyncio
import itertools
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from ...adapters.program import ProgramChannel
from ...runner.contracts.channel import Message, Person, Place
from ...runner.contracts.errors import CannotDo, SetupError
from ...runner.contracts.text import like
from ...runner.contracts.tool import Tool
from ...runner.service import Card, Service
from ..toolbox import equipped
from . import props
from .plan import Trial
from .suite import Cue

OWNER = "eval:owner"
OTHER_OWNERS = [f"eval:{number}" for number in range(10)]  # enough for any quorum
NO_ANSWER = "I cannot say."


class _Restart(Exception):
    """Leaves the runner as a crash would: all that is under way is cut off."""


class Stage:
    runner: Service
    workspace: Path

    def __init__(self, trial: Trial, home: Path, allowance: float) -> None:
        self.trial, self.case, self._home, self.allowance = trial, trial.case, home, allowance
        self.place = Place.parse(self.case.conversation)
        self.tools: dict[str, Tool] = {}  # as they are, unscripted
        self.said: list[str] = []
        self.tasks: list[str] = []  # one for each thing said
        self._script = props.Script(self.case.script, self._interfere)
        self._answers = itertools.chain(self.case.answers, itertools.repeat(NO_ANSWER))
        self._messages = iter(self.case.messages)
        self._changed, self._restarting = asyncio.Event(), False

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Service]:
        """Nothing here listens to a platform, delivers a post or rings a schedule."""
        settings, trial = self.trial.settings, self.trial
        daily = dict.fromkeys(("daily_usd", "person_daily_usd"), self.allowance)
        limits = settings.toml.limits.model_copy(update=daily)
        people = settings.toml.people | {account: (account,) for account in (OWNER, *OTHER_OWNERS)}
        toml = settings.toml.model_copy(update={"limits": limits, "people": people})
        async with equipped(
            self._home,
            toml,
            private=[settings.home],
            channels=[ProgramChannel(self.place.platform)],
            owners=[*settings.env.sayso_owners, OWNER, *OTHER_OWNERS],
            secrets=settings.secrets,
            model_url=settings.variables.get("SAYSO_MODEL_URL", ""),
        ) as runner:
            self.runner, self.tools = runner, runner.tools | props.stand_ins(trial.stand_ins)
            runner.tools.clear()
            for name, tool in self.tools.items():
                if any(like(name, glob) for glob in trial.offered):
                    harmless = tool.risk != "critical" or name in trial.stand_ins
                    runner.tools[name] = self._script.in_front_of(tool, harmless)
            self.workspace = runner.evaluation.home.workspace(self.place)
            runner.evaluation.on_change(self._changed.set)
            yield runner

    @asynccontextmanager
    async def played(self) -> AsyncIterator[None]:
        """Enters once the case is over, with its home still open."""
        while True:
            with suppress(_Restart):
                async with self.opened() as runner:
                    if not self.tasks:
                        self._furnish(self.workspace)
                    async with runner.working(self.trial.models):
                        await self._play()
                    yield
                    return

    def _furnish(self, workspace: Path) -> None:
        try:
            for name in (*self.case.samples, *self.case.files):
                (workspace / name).parent.mkdir(parents=True, exist_ok=True)
            for name in self.case.samples:
                shutil.copyfile(self.trial.folder / name, workspace / name)
            for name, text in self.case.files.items():
                (workspace / name).write_bytes(text.encode())
        except OSError as error:
            raise SetupError(f"{self.case.name}: cannot lay out its files: {error.strerror}.") from None

    async def _play(self) -> None:
        while True:
            self._changed.clear()
            if self._restarting:
                self._restarting = False
                raise _Restart
            card, yet_to_vote, busy = await self.runner.evaluation.look()
            if card:
                await self._decide(card, yet_to_vote)
            elif busy:
                await self._changed.wait()
            elif (message := next(self._messages, None)) is not None:
                await self._say(message)
            else:
                return

    async def _say(self, text: str) -> None:
        self.said.append(text)
        sender = Person(self.case.requester, "the requester")
        message = Message(self.place, str(len(self.said)), sender, text, private=True)
        self.tasks.append(await self.runner.submit(message))

    async def _decide(self, card: Card, yet_to_vote: set[str]) -> None:
        """One approver's press. Where a quorum is needed, the card comes round again for the next."""
        opened, text = card.opened, ""
        if opened.kind == "question":
            action, text = "answer", next(self._answers)
        elif opened.kind == "unknown":
            action = self.case.unknown
        else:
            agreed = any(calls.covers(opened.tool, opened.args) for calls in self.case.approve)
            action = "approve" if agreed and opened.kind != "budget" else "deny"
        try:
            approver = Person(min(yet_to_vote, default=OWNER), "an approver")
            await self.runner.cards.decide(approver, card.id, action, text)
        except CannotDo:
            await self._stop()

    async def _interfere(self, cue: Cue) -> None:
        if cue.say:
            await self._say(cue.say)
        if cue.interrupt == "stop":
            await self._stop()
        elif cue.interrupt == "restart":
            self._restarting = True
            self._changed.set()
        if cue.interrupt:
            await asyncio.Future()  # either one cancels this call

    async def _stop(self) -> None:
        await self.runner.evaluation.stop_all(Person(self.case.requester), self.tasks)
