"""Lets the model put a question to a person. The task is parked until they answer."""

from typing import Literal

from ..runner.contracts.tool import Question, Tool, tool


def ask_tools() -> list[Tool]:
    @tool(risk="read", service=None)
    async def ask(
        question: str, choices: tuple[str, ...] = (), to: Literal["requester", "owners"] = "requester"
    ) -> Question:
        """Ask the requester or the owners a question, with up to 8 choices, and wait for the answer."""
        return Question(question, choices, to)

    return [ask]
