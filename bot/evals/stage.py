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
from ...runner.journal import replay
from ...runner.journal.tasks import IS_OPEN, Card, Task
from ...runner.runtime import Runtime
from ...runner.service import Service, open_home
from ...runner.store import Tx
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
    rt: Runtime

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
    async def opened(self) -> AsyncIterator[Runtime]:
        """Nothing here listens to a platform, delivers a post or rings a schedule."""
        settings, trial = self.trial.settings, self.trial
        daily = dict.fromkeys(("daily_usd", "person_daily_usd"), self.allowance)
        limits = settings.toml.limits.model_copy(update=daily)
        people = settings.toml.people | {account: (account,) for account in (OWNER, *OTHER_OWNERS)}
        toml = settings.toml.model_copy(update={"limits": limits, "people": people})
        async with (
            open_home(
                self._home,
                toml,
                channels=[ProgramChannel(self.place.platform)],
                owners=[*settings.env.sayso_owners, OWNER, *OTHER_OWNERS],
                secrets=settings.secrets,
            ) as rt,
            equipped(rt, toml, private=[settings.home]),
        ):
            rt.policy.validate(rt.tools)
            self.rt, self.tools = rt, rt.tools | props.stand_ins(trial.stand_ins)
            rt.tools.clear()
            for name, tool in self.tools.items():
                if any(like(name, glob) for glob in trial.offered):
                    harmless = tool.risk != "critical" or name in trial.stand_ins
                    rt.tools[name] = self._script.in_front_of(tool, harmless)
            rt.models |= trial.models
            rt.store.listen("event", lambda _: self._changed.set())
            yield rt

    @asynccontextmanager
    async def played(self) -> AsyncIterator[None]:
        """Enters once the case is over, with its home still open."""
        while True:
            with suppress(_Restart):
                async with self.opened() as rt:
                    if not self.tasks:
                        self._furnish(rt.home.workspace(self.place))
                    async with Service(rt).working():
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
            cards, busy = await self.rt.store.transact(self._look)
            if cards:
                await self._decide(*cards[0])
            elif busy:
                await self._changed.wait()
            elif (message := next(self._messages, None)) is not None:
                await self._say(message)
            else:
                return

    def _look(self, tx: Tx) -> tuple[list[tuple[Task, Card]], bool]:
        rows = tx.run("SELECT task, id FROM cards WHERE verdict IS NULL ORDER BY created")
        cards = [(task := replay(tx, row["task"]), task.card(row["id"])) for row in rows]
        return cards, bool(tx.one(f"SELECT 1 FROM tasks WHERE {IS_OPEN}"))

    async def _say(self, text: str) -> None:
        self.said.append(text)
        sender = Person(self.case.requester, "the requester")
        message = Message(self.place, str(len(self.said)), sender, text, private=True)
        self.tasks.append(await self.rt.store.transact(lambda tx: self.rt.intake.submit(tx, message)))

    async def _decide(self, task: Task, card: Card) -> None:
        """One approver's press. Where a quorum is needed, the card comes round again for the next."""
        opened, text = card.opened, ""
        if opened.kind == "question":
            action, text = "answer", next(self._answers)
        elif opened.kind == "unknown":
            action = self.case.unknown
        else:
            agreed = any(calls.covers(opened.tool, opened.args) for calls in self.case.approve)
            action = "approve" if agreed and opened.kind != "budget" else "deny"
        yet_to_vote = self.rt.cards.approvers(task, opened.terms) - {vote.id for vote in card.votes}
        try:
            approver = Person(min(yet_to_vote, default=OWNER), "an approver")
            await self.rt.decisions.decide(approver, card.id, action, text)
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
        def stop(tx: Tx) -> None:
            for task in self.tasks:
                with suppress(CannotDo):
                    self.rt.decisions.stop(tx, Person(self.case.requester), task)

        await self.rt.store.transact(stop)
