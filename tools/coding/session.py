"""One run of a coding agent: we are the client of the Agent Client Protocol."""

import asyncio
import difflib
import logging
import os
import sys
import textwrap
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, cast

import acp
from acp import schema
from pydantic import ValidationError

from ...runner.tool import Args, Host, OutcomeUnknown, ToolError
from ..stderr_tail import StderrTail

START_SECONDS = 120
END_SECONDS = 15
PROGRESS_CHARACTERS = 600
REPORTED_STEPS = 50
FAULTS = (acp.RequestError, ValidationError, OSError)

# The SDK logs a traceback for each notification that is newer than it is. Ignoring those is harmless.
logging.getLogger("acp.connection").addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], acp.RequestError))
)


class Session:
    """Offers the agent no files and no terminal of ours: it only gets to report and to ask."""

    def __init__(self, name: str, host: Host) -> None:
        self._name, self._host = name, host
        self._steps: dict[str, schema.ToolCallUpdate] = {}
        self._decisions: dict[str, str] = {}
        self._words: list[str] = []  # what it has said since its last step
        self._recent = ""
        self._cost = ""

    async def run(
        self,
        command: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        mode: str,
        task: str,
        secrets: Sequence[str],
    ) -> str:
        started = False
        with StderrTail() as stderr:
            try:
                async with (
                    _tethered(command, folder, env, stderr) as process,
                    acp.connect_to_agent(cast(acp.Client, self), process.stdin, process.stdout) as agent,
                ):
                    async with asyncio.timeout(START_SECONDS):
                        await agent.initialize(protocol_version=acp.PROTOCOL_VERSION)
                        session = (await agent.new_session(cwd=str(folder), mcp_servers=[])).session_id
                        if mode:
                            await agent.set_session_mode(session_id=session, mode_id=mode)
                    started = True
                    text = schema.TextContentBlock(type="text", text=task)
                    ending = await agent.prompt(session_id=session, prompt=[text])
            except FAULTS as error:
                fault = f"{error} {getattr(error, 'data', None) or ''}".strip() or "no answer"
                fault = stderr.explain(fault, secrets)
                if not started:
                    raise ToolError(f"The coding agent did not start: {fault}") from None
                if isinstance(error, acp.RequestError):
                    raise ToolError(self._report(f"The coding agent failed: {fault}")) from None
                raise OutcomeUnknown("The coding agent broke off, and may have changed files.") from None
        if ending.stop_reason != "end_turn":
            raise ToolError(self._report(f"The coding agent stopped early ({ending.stop_reason})."))
        return self._report("")

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self._words.append(text)
                self._recent = (self._recent + text)[-PROGRESS_CHARACTERS:]
                if self._recent.strip():
                    self._host.progress(self._recent)
            case schema.ToolCallStart() | schema.ToolCallProgress():
                if update.tool_call_id not in self._steps:
                    self._words, self._recent = [], ""
                step = self._merge(update)
                if update.title:
                    self._host.progress(_title(step))
            case schema.UsageUpdate(cost=schema.Cost() as cost):
                self._cost = (
                    f"By its own count it cost {cost.amount:.2f} {cost.currency}, outside our budgets."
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
        action = f"{self._name}: {step.kind or 'other'}"
        approved = "allow_once" in offered and await self._host.confirm(action, _card(step))
        self._decisions[step.tool_call_id] = "approved" if approved else "denied"
        choice = offered.get("allow_once" if approved else "reject_once")
        if choice is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        return schema.RequestPermissionResponse(
            outcome=schema.AllowedOutcome(outcome="selected", option_id=choice)
        )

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


def _card(step: schema.ToolCallUpdate) -> Args:
    """All that the agent has said of a step, with the command or the diff first."""
    content = step.content or []
    edits = [each for each in content if isinstance(each, schema.FileEditToolCallContent)]
    given = step.raw_input if isinstance(step.raw_input, dict) else {"value": step.raw_input}
    in_diff = [text for edit in edits for text in (edit.path, edit.old_text, edit.new_text)]
    notes = [
        each.content.text
        for each in content
        if isinstance(each, schema.ContentToolCallContent)
        and isinstance(each.content, schema.TextContentBlock)
    ]
    card = {
        "command": given.get("command"),
        "diff": [line for edit in edits for line in _diff(edit)],  # a list reads well as JSON
        "title": step.title if step.title != given.get("command") else None,
        "paths": [place.path for place in step.locations or [] if place.path not in in_diff],
        "notes": [note for note in notes if note not in given.values()],
        "input": {
            key: value for key, value in given.items() if key != "command" and value not in [None, *in_diff]
        },
    }
    return {key: value for key, value in card.items() if value}


def _diff(edit: schema.FileEditToolCallContent) -> list[str]:
    # Split at \n alone, so that a changed line ending or last newline shows too.
    old = [] if edit.old_text is None else edit.old_text.split("\n")
    hunks = list(difflib.unified_diff(old, edit.new_text.split("\n"), lineterm=""))[2:]
    return [f"--- {edit.path}", f"+++ {edit.path}", *hunks]


@asynccontextmanager
async def _tethered(
    command: Sequence[str], folder: Path, env: Mapping[str, str], stderr: StderrTail
) -> AsyncIterator[asyncio.subprocess.Process]:
    """A process whose whole tree ends with this block, or with the bot."""
    lifeline, held = os.pipe()
    process = None
    try:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", str(Path(__file__).with_name("tether.py")), str(lifeline), *command),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=stderr.file,
            cwd=folder,
            env=env,
            pass_fds=[lifeline],
            start_new_session=True,  # a signal to the bot's process group must leave the tether to its work
        )
        yield process
    finally:
        os.close(held)
        os.close(lifeline)
        if process:
            with suppress(TimeoutError):
                await asyncio.wait_for(process.communicate(b""), END_SECONDS)
