"""A chat agent that asks before it does anything that matters."""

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
    if name not in __all__:
        raise AttributeError(f"module 'sayso' has no attribute {name!r}")
    from sayso.runner.contracts import control, errors, model, tool

    for module in (errors, model, tool, control):
        if hasattr(module, name):
            return getattr(module, name)
    from sayso.bot import agent  # all of the bot, which a plugin does not need

    return getattr(agent, name)
