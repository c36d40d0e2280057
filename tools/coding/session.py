"""One run of a coding agent: we are the client of the Agent Client Protocol."""

import asyncio
import logging
import textwrap
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any, cast

import acp
from acp import schema
from pydantic import ValidationError

from ...runner.contracts.tool import Context, OutcomeUnknown, ToolError
from ..sandbox import Premises, program
from ..stderr_tail import StderrTail
from . import card
from .settings import Launch

START_SECONDS = 120
CANCEL_SECONDS = 1
END_SECONDS = 15
PROGRESS_CHARACTERS = 600
REPORTED_STEPS = 50
FAULTS = (acp.RequestError, ValidationError, OSError)
EARLY_ENDS = {
    "max_tokens": "it reached its limit of tokens",
    "max_turn_requests": "it reached its limit of model calls",
    "refusal": "its model refused the task",
    "cancelled": "it gave up, as some do after a denial",
}

# The SDK logs a traceback for each notification that is newer than it is. Ignoring those is harmless.
logging.getLogger("acp.connection").addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], acp.RequestError))
)


class AgentRun:
    """Offers the agent no files and no terminal of ours: it only gets to report and to ask."""

    def __init__(self, name: str, launch: Launch, premises: Premises, ctx: Context) -> None:
        self._name, self._launch, self._premises, self._ctx = name, launch, premises, ctx
        self._steps: dict[str, schema.ToolCallUpdate] = {}
        self._decisions: dict[str, str] = {}
        self._words: list[str] = []  # what it has said since its last step
        self._recent = ""
        self._cost = ""
        self._cancelled = False
        self._open_cards: list[asyncio.Task[bool]] = []

    async def run(self, task: str) -> str:
        session = None
        with StderrTail() as stderr:
            try:
                async with (
                    _started(self._name, self._launch, self._premises, stderr) as process,
                    acp.connect_to_agent(cast(acp.Client, self), process.stdin, process.stdout) as agent,
                ):
                    async with asyncio.timeout(START_SECONDS):
                        session = await self._start(agent)
                    ending = await self._prompt(agent, session, task)
            except FAULTS as error:
                fault = stderr.explain(self._explain(error), self._launch.secrets)
                if session is None:
                    raise ToolError(f"The coding agent did not start: {fault}") from None
                if isinstance(error, acp.RequestError):
                    raise ToolError(self._report(f"The coding agent failed: {fault}")) from None
                broke_off = f"The coding agent broke off, and may have changed files: {fault}"
                raise OutcomeUnknown(self._report(broke_off)) from None
        if reason := EARLY_ENDS.get(ending.stop_reason):
            raise ToolError(self._report(f"The coding agent stopped early: {reason}."))
        return self._report("")

    async def _start(self, agent: acp.Agent) -> str:
        """Returns the session's id."""
        us = schema.Implementation(name="sayso", version=version("sayso"))
        hello = await agent.initialize(protocol_version=acp.PROTOCOL_VERSION, client_info=us)
        if hello.protocol_version != acp.PROTOCOL_VERSION:
            raise ToolError(
                f"The coding agent did not start: it speaks version {hello.protocol_version} of the "
                f"Agent Client Protocol, and sayso speaks version {acp.PROTOCOL_VERSION}."
            )
        session = await agent.new_session(cwd=str(self._launch.folder), mcp_servers=[])
        if self._launch.mode:
            await agent.set_session_mode(session_id=session.session_id, mode_id=self._launch.mode)
        return session.session_id

    async def _prompt(self, agent: acp.Agent, session: str, task: str) -> schema.PromptResponse:
        """If cancelled, this gives the agent a moment to stop by itself before its processes are ended."""
        text = schema.TextContentBlock(type="text", text=task)
        turn = asyncio.create_task(agent.prompt(session_id=session, prompt=[text]))
        try:
            return await asyncio.shield(turn)
        except asyncio.CancelledError:
            self._cancelled = True
            for asking in self._open_cards:
                asking.cancel()
            with suppress(TimeoutError, *FAULTS):
                async with asyncio.timeout(CANCEL_SECONDS):
                    await agent.cancel(session_id=session)
                    await turn
            raise
        finally:
            turn.cancel()

    @staticmethod
    def _explain(error: Exception) -> str:
        words = f"{error} {getattr(error, 'data', None) or ''}".strip() or "no answer"
        if isinstance(error, acp.RequestError) and error.code == acp.RequestError.auth_required().code:
            return f"{words}. An owner must put its key in its `env`, or log it in as the bot's user"
        return words

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        if self._cancelled:
            return
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self._words.append(text)
                self._recent = (self._recent + text)[-PROGRESS_CHARACTERS:]
                if self._recent.strip():
                    self._ctx.chat.progress(self._recent)
            case schema.ToolCallStart() | schema.ToolCallProgress():
                if update.tool_call_id not in self._steps:
                    self._words, self._recent = [], ""
                step = self._merge(update)
                if update.title:
                    self._ctx.chat.progress(_title(step))
            case schema.UsageUpdate(cost=schema.Cost() as cost):
                self._cost = (
                    f"By its own count it cost {cost.amount:.2f} {cost.currency}, outside sayso's budgets."
                )

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        # A lasting option would let later steps run without a card, so none is ever chosen.
        offered = {option.kind: option.option_id for option in reversed(options)}
        step = self._merge(tool_call)
        if "allow_once" in offered:
            approved = await self._confirm(step)
            self._decisions[step.tool_call_id] = "approved" if approved else "denied"
        else:
            approved = False
            self._decisions[step.tool_call_id] = "refused: it cannot be allowed just once"
        choice = offered.get("allow_once" if approved else "reject_once")
        if choice is None or self._cancelled:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        return schema.RequestPermissionResponse(
            outcome=schema.AllowedOutcome(outcome="selected", option_id=choice)
        )

    async def _confirm(self, step: schema.ToolCallUpdate) -> bool:
        """False once the turn is cancelled, since the agent is still owed an answer."""
        if self._cancelled:
            return False
        asking = asyncio.ensure_future(
            self._ctx.confirm(f"{self._name} to {card.deed(step)}", card.describe(step))
        )
        self._open_cards.append(asking)
        try:
            return await asking
        except asyncio.CancelledError:
            if not self._cancelled:
                raise
            return False
        finally:
            self._open_cards.remove(asking)

    def _merge(
        self, update: schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate
    ) -> schema.ToolCallUpdate:
        """Each message about a step, a permission request too, may hold only what has changed."""
        known = self._steps.get(update.tool_call_id) or schema.ToolCallUpdate(
            tool_call_id=update.tool_call_id
        )
        changes = {key: value for key, value in update if value is not None and key != "raw_output"}
        if update.status in ("completed", "failed"):
            changes["content"] = None  # by now it is the step's output, which may be large
        self._steps[update.tool_call_id] = step = known.model_copy(update=changes)
        return step

    def _report(self, fault: str) -> str:
        steps = [
            f"- {_title(step)} ({self._decisions.get(key, 'not asked')}, {step.status or 'pending'})"
            for key, step in self._steps.items()
        ]
        heading = f"Steps ({len(steps)}):" if len(steps) <= REPORTED_STEPS else f"Last of {len(steps)} steps:"
        record = "\n".join([heading, *steps[-REPORTED_STEPS:]])
        return "\n\n".join(filter(None, [fault, "".join(self._words).strip(), record, self._cost]))


def _title(step: schema.ToolCallUpdate) -> str:
    return textwrap.shorten((step.title or step.kind or "step")[:200], 200)


@asynccontextmanager
async def _started(
    name: str, launch: Launch, premises: Premises, stderr: StderrTail
) -> AsyncIterator[asyncio.subprocess.Process]:
    """A process whose whole tree ends with this block, or with the bot."""
    with program(
        name, launch.settings, premises, launch.command, launch.env, launch.folder, launch.state
    ) as start:
        process = await asyncio.create_subprocess_exec(
            *start.command,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=stderr.file,
            cwd=start.folder,
            env=start.env,
            start_new_session=True,  # a signal to the bot's process group must leave the tether to its work
        )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            with suppress(TimeoutError):
                async with asyncio.timeout(END_SECONDS):
                    await process.communicate(b"")
