"""What a task gathers before it asks the model: its attachments, and facts worth recalling."""

import asyncio
import json
import logging

from ..contracts.channel import Attachment, NotSent, Post, Refused
from ..contracts.tool import Result, ToolError
from ..delivery import outbox
from ..journal import Journal, sources
from ..journal.events import Fetching, Noted
from ..journal.state import State
from ..journal.tasks import Task
from ..runtime import Runtime
from . import contexts, limits, results

log = logging.getLogger(__name__)

DOWNLOAD_RETRIES = (1, 2, 4, 8, 15)  # seconds; just after a start, the platform is still connecting


async def read_attachment(rt: Runtime, state: State, task: Task) -> None:
    attachment = task.unread[0]
    name = json.dumps(rt.redact(attachment.name), ensure_ascii=False)
    await rt.change(state, lambda j: j.append(Fetching(task=task.id)), task)
    fault, result = "", Result("")
    try:
        async with asyncio.timeout(limits.seconds_left(rt, task)):
            result = await _read(rt, state, task, attachment)
    except ToolError as error:
        fault = str(error)
    except (Refused, NotSent) as error:
        fault = f"I could not download {name}: {error}"
    except Exception as error:
        log.exception("task %s: could not read an attachment", task.id)
        fault = f"I could not read {name} ({type(error).__name__})."

    def record(j: Journal) -> None:
        outside = result.outside or (f"attachment {name}",)
        if fault:
            text, outside = rt.redact(fault), ()
            outbox.send(j.tx, task.place, Post(text, plain=True, answers=tuple(task.messages)))
            text = f"[{text}]"
        else:
            handle = f"{task.id}-file{j.state.seq}"
            text = (
                f"[Attached: {name}]\n{results.shown(rt, j.tx, task, handle, Result(result.text, outside))}"
            )
        j.append(Noted(task=task.id, about="attachment", text=text, images=result.images, outside=outside))

    await rt.keep(state, record, task)


async def _read(rt: Runtime, state: State, task: Task, attachment: Attachment) -> Result:
    limit = rt.config.limits.attachment_bytes
    if not rt.hooks.read_attachment:
        raise ToolError("Attachments are not set up here.")
    if attachment.size > limit:
        raise ToolError(f"{attachment.name} is over the limit of {limit / 1e6:g} MB.")
    retries = list(DOWNLOAD_RETRIES)
    while True:
        try:
            data = await rt.channels[task.place.platform].download(attachment, limit)
            break
        except NotSent:
            if not retries:
                raise
            await asyncio.sleep(retries.pop(0))
    context = contexts.context(rt, state, task)
    context.workspace.mkdir(parents=True, exist_ok=True)
    return await rt.hooks.read_attachment(attachment.name, attachment.media_type, data, context)


async def recall(rt: Runtime, state: State, task: Task) -> None:
    if not rt.hooks.recall or task.briefed or task.prompted or task.asked.parent:
        return
    if result := await rt.hooks.recall(task.asked.text, contexts.context(rt, state, task)):
        note = Noted(task=task.id, about="recalled", text=rt.redact(result.text), outside=result.outside)
        shown = result.sources

        def record(j: Journal) -> None:
            if not sources.any_gone(j.tx, shown):
                sources.keep(j.tx, task.id, shown)
                j.append(note)

        await rt.change(state, record, task)
