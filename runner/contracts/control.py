"""How a program steers the loop: when to stop, and what to change for one step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .model import Model, Usage


@dataclass(frozen=True)
class StepCall:
    tool: str
    args: dict[str, Any] | str
    status: str  # done, failed, denied, skipped, stopped or unknown
    result: str


@dataclass(frozen=True)
class Step:
    """One reply of the model, and what came of its calls."""

    text: str
    calls: tuple[StepCall, ...]
    usage: Usage
    usd: float


@dataclass(frozen=True)
class StepPlan:
    """Changes for the next step alone."""

    model: str | Model | None = None  # a name under [models], or a model
    tools: Sequence[str] | None = None
    instructions: str | None = None
    temperature: float | None = None


StopCondition = Callable[[Sequence[Step]], bool]
PrepareStep = Callable[[Sequence[Step]], StepPlan | None]


def step_count(limit: int) -> StopCondition:
    return lambda steps: len(steps) >= limit


def tool_called(*names: str) -> StopCondition:
    return lambda steps: any(call.tool in names and call.status == "done" for call in steps[-1].calls)


def spent(usd: float) -> StopCondition:
    return lambda steps: sum(step.usd for step in steps) >= usd
