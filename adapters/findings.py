"""What a check of the set-up found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    id: str  # what was checked
    status: Literal["ok", "warning", "fault"]
    detail: str
    setting: str = ""  # what to change
    fix: str = ""
