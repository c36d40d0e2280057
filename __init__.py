"""A chat agent that asks before it does anything that matters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sayso.bot.agent import Agent, Approval, RunResult
    from sayso.runner.contracts.channel import Person
    from sayso.runner.contracts.control import Step, StepCall, StepPlan, spent, step_count, tool_called
    from sayso.runner.contracts.errors import SetupError
    from sayso.runner.contracts.model import (
        Call,
        CallResult,
        Image,
        Model,
        ModelError,
        Reply,
        Request,
        Said,
        ToolSpec,
        Usage,
    )
    from sayso.runner.contracts.tool import (
        Context,
        Delegation,
        OutcomeUnknown,
        Question,
        Result,
        Tool,
        ToolError,
        tool,
    )

__all__ = [
    "Agent",
    "Approval",
    "Call",
    "CallResult",
    "Context",
    "Delegation",
    "Image",
    "Model",
    "ModelError",
    "OutcomeUnknown",
    "Person",
    "Question",
    "Reply",
    "Request",
    "Result",
    "RunResult",
    "Said",
    "SetupError",
    "Step",
    "StepCall",
    "StepPlan",
    "Tool",
    "ToolError",
    "ToolSpec",
    "Usage",
    "spent",
    "step_count",
    "tool",
    "tool_called",
]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line starts quickly."""
    if name in __all__:
        for module in (
            *(f"runner.contracts.{m}" for m in ("errors", "model", "tool", "control")),
            "bot.agent",
        ):
            if found := getattr(import_module(f"sayso.{module}"), name, None):
                return found
    raise AttributeError(f"module 'sayso' has no attribute {name!r}")
