"""`sayso chat` and owner commands, as clients of the process that owns the home. Each returns an exit code.

rich and prompt_toolkit are imported where they are used, as a quick command would spend most of its time
loading them.
"""

import json
import sys
from pathlib import Path

from .connection import ChatError, Connection


async def chat(home: Path, message: str | None) -> int:
    """One task for `message`. Without one: a conversation, or when piped, one task for stdin."""
    try:
        if sys.stdin.isatty() and sys.stdout.isatty():
            return await _on_screen(home, message)
        return await _piped(home, message)
    except ChatError as error:
        print(error, file=sys.stderr)
        return 1


async def _on_screen(home: Path, message: str | None) -> int:
    from .interactive import Interactive

    async with Connection.open(home, attach=True) as connection:
        session = Interactive(connection, home)
        return await session.run(session.converse() if message is None else session.one_task(message))


async def _piped(home: Path, message: str | None) -> int:
    from .piped import Piped, read_message

    if message is None:
        message = await read_message()
    async with Connection.open(home, attach=True) as connection:
        session = Piped(connection)
        return await session.run(session.one_task(message))


async def command(home: Path, text: str, as_json: bool) -> int:
    """Run one command, such as "deny k3x9 too much"."""
    try:
        async with Connection.open(home, attach=False) as connection:
            answer = await connection.command(text)
    except ChatError as error:
        print(error, file=sys.stderr)
        return 1
    refused = answer.outcome == "failed"
    if as_json:
        words = "\n".join(filter(None, [answer.title, answer.text, answer.verbatim, *answer.notes]))
        rows = {"error" if refused else "text": words} if refused or answer.data is None else answer.data
        print(json.dumps(rows, indent=2))
    else:
        from . import draw

        console = draw.console(stderr=refused)
        console.print(draw.answer(answer, console.width))
    return int(refused)
