"""Lets the model hand parts of its work to child tasks."""

from ..runner.contracts.config import Squad
from ..runner.contracts.tool import Delegation, Tool, tool


def delegate_tools(squad: Squad) -> list[Tool]:
    @tool(service=None, risk="read", deferred=not squad.enabled)
    async def delegate(tasks: tuple[str, ...], tools: tuple[str, ...] | None = None) -> Delegation:
        """Run tasks in parallel, by assistants that see only their task's text and have `tools` (or all of
        yours). Returns each one's report and receipt."""
        return Delegation(tasks, tools)

    return [delegate] if squad.delegate or squad.enabled else []
