"""The runner's parts, for code that has yet to be handed only those that it needs.

Once there is none, delete this file and each line that ends in "goes with Runtime".
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .approvals.admission import Admission
from .approvals.budget import Ledger
from .approvals.cards import Cards
from .approvals.decisions import Decisions
from .approvals.gate import Gate
from .approvals.leaks import Leaks
from .approvals.people import People
from .approvals.policy import Policy
from .contracts.channel import Channel
from .contracts.config import Config
from .contracts.model import Model
from .contracts.redact import Redactor
from .contracts.tool import Tool
from .core.contexts import Contexts
from .core.disk_watch import DiskWatch
from .core.intake import Intake
from .core.loop import Loop
from .core.metering import Meter
from .core.progress import Progress
from .core.work import Work
from .journal.access import Journals
from .models.prices import Prices
from .store import Store
from .store.engine import Engine
from .store.home import Home


@dataclass
class Runtime:
    home: Home
    config: Config
    store: Store
    engine: Engine
    people: People
    policy: Policy
    prices: Prices
    redact: Redactor
    channels: Mapping[str, Channel]
    tools: dict[str, Tool]
    models: dict[str, Model]
    hooks: Any
    journals: Journals
    work: Work
    progress: Progress
    ledger: Ledger
    cards: Cards
    contexts: Contexts
    leaks: Leaks
    gate: Gate
    decisions: Decisions
    admission: Admission
    intake: Intake
    meter: Meter
    disk_watch: DiskWatch
    loop: Loop


def gathered(parts: dict[str, Any]) -> Runtime:
    parts = parts | {"channels": parts["by_name"], "hooks": SimpleNamespace(jobs=parts["jobs"])}
    return Runtime(*(parts[field.name] for field in fields(Runtime)))


def stand_in(root: Path) -> Any:
    """For the memory and schedule tools, which are made before the runner and given its parts later."""

    class LaterStore:
        def __getattr__(self, name: str) -> Any:
            return getattr(rt.store, name)

    rt = SimpleNamespace(home=Home(root), store=LaterStore(), hooks=SimpleNamespace(jobs={}, recall=None))
    return rt
