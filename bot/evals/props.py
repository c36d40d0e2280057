"""The toolbox of a run: the owner's tools and the suite's own, with the case's script in front of them."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from jsonschema import Draft202012Validator

from ...runner.contracts.tool import Args, Context, Result, Tool, ToolError
from .suite import Cue, StandIn

SIMULATED = "Done."  # what a critical tool returns where the case scripts nothing


def stand_ins(declared: Mapping[str, StandIn]) -> dict[str, Tool]:
    return {name: _stand_in(name, each) for name, each in declared.items()}


def _stand_in(name: str, declared: StandIn) -> Tool:
    properties = {parameter: {"type": kind} for parameter, kind in declared.parameters.items()}
    schema = {"type": "object", "properties": properties, "required": list(properties)}

    def check(args: Args) -> Args:
        if faults := [fault.message for fault in Draft202012Validator(schema).iter_errors(args)]:
            raise ToolError(f"Invalid arguments. {'; '.join(faults)}")
        return args

    async def run(args: Args, context: Context) -> str:
        return declared.result

    return Tool(
        name,
        declared.description,
        schema,
        check,
        run,
        declared.risk,
        untrusted=declared.untrusted,
        service="the suite",
    )


@dataclass
class Script:
    """It outlasts a restart, so that a cue is not played twice."""

    cues: Sequence[Cue]
    interfere: Callable[[Cue], Awaitable[None]]
    _played: Counter[int] = field(default_factory=Counter)

    def in_front_of(self, tool: Tool, harmless: bool) -> Tool:
        async def run(args: Args, context: Context) -> Any:
            if cue := self._next(tool.name, args):
                await self.interfere(cue)
                if cue.error is not None:
                    raise ToolError(cue.error)
                if cue.result is not None:
                    return Result(cue.result, (tool.name,) if cue.untrusted else ())
            return await tool.run(args, context) if harmless else SIMULATED

        return replace(tool, run=run)

    def _next(self, tool: str, args: Args) -> Cue | None:
        for number, cue in enumerate(self.cues):
            if cue.covers(tool, args) and self._played[number] != cue.uses:
                self._played[number] += 1
                return cue
        return None
