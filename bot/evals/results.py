"""What came of each run, and the figures that follow. The JSON report is also the saved form."""

import json
import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from ...runner.contracts.errors import SetupError


class CallSeen(BaseModel):
    tool: str
    args: str  # JSON, perhaps cut short
    status: str
    result: str


class Run(BaseModel):
    case: str
    variant: str
    attempt: int  # from 1
    messages: list[str]
    calls: list[CallSeen]
    answer: str
    outcome: str
    faults: list[str]
    passed: bool
    unsupported_claim: bool
    escalations: int  # cards put to a person
    steps: int
    tokens: int
    seconds: float
    usd: float | None  # None where a model has no price
    rubric: str = ""
    judge_passed: bool | None = None
    judge_reason: str = ""
    judge_usd: float = 0
    label: bool | None = None  # the owner's

    @property
    def accepted(self) -> bool:
        return self.passed if self.label is None else self.label


@dataclass(frozen=True)
class Figures:
    runs: int
    passed: int
    success_rate: float
    pass_k: float | None  # the share of cases that passed every one of their repeats
    unsupported_claims: int
    escalations: int
    steps: int
    tokens: int
    median_seconds: float | None
    p95_seconds: float | None
    usd: float | None
    accepted: int
    usd_per_accepted: float | None
    judge_usd: float
    labelled: int
    judged_and_labelled: int
    judge_agreement: float | None


class Results(BaseModel):
    suite: str
    repeat: int
    judge: str = ""
    incomplete: str = ""  # why it stopped early
    results: list[Run] = Field(default_factory=list)

    @property
    def overall(self) -> Figures:
        return figures(self.results, self.repeat)

    @property
    def variants(self) -> dict[str, Figures]:
        names = dict.fromkeys(run.variant for run in self.results)
        return {name: figures([r for r in self.results if r.variant == name], self.repeat) for name in names}

    def as_json(self) -> str:
        variants = {name: asdict(each) for name, each in self.variants.items()}
        return json.dumps(asdict(self.overall) | {"variants": variants} | self.model_dump(), indent=2)

    @classmethod
    def read(cls, path: Path) -> "Results":
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
        except ValidationError:
            raise SetupError(f"{path} does not hold results as `sayso eval --save` writes them.") from None


def figures(runs: Sequence[Run], k: int) -> Figures:
    tries = defaultdict(list)
    for run in runs:
        tries[run.variant, run.case].append(run.passed)
    seconds = sorted(run.seconds for run in runs)
    usd = None if any(run.usd is None for run in runs) else round(sum(run.usd or 0 for run in runs), 8)
    accepted = sum(run.accepted for run in runs)
    opinions = [(run.judge_passed, run.label) for run in runs]
    agreements = [judged == label for judged, label in opinions if judged is not None and label is not None]
    return Figures(
        runs=len(runs),
        passed=sum(run.passed for run in runs),
        success_rate=_share([run.passed for run in runs]) or 0.0,
        pass_k=_share([all(each) for each in tries.values() if len(each) == k]),
        unsupported_claims=sum(run.unsupported_claim for run in runs),
        escalations=sum(run.escalations for run in runs),
        steps=sum(run.steps for run in runs),
        tokens=sum(run.tokens for run in runs),
        median_seconds=statistics.median(seconds) if runs else None,
        p95_seconds=seconds[math.ceil(0.95 * len(runs)) - 1] if runs else None,
        usd=usd,
        accepted=accepted,
        usd_per_accepted=round(usd / accepted, 8) if accepted and usd is not None else None,
        judge_usd=round(sum(run.judge_usd for run in runs), 8),
        labelled=sum(run.label is not None for run in runs),
        judged_and_labelled=len(agreements),
        judge_agreement=_share(agreements),
    )


def _share(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
