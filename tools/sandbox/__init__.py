"""Confines the programs that the bot starts: shell commands, MCP servers and coding agents."""

from .mechanisms import Mechanism, NoSandbox, Start, confined, mechanism
from .programs import Premises, ProgramSettings, program
from .reach import SYSTEM, Reach

__all__ = [
    "SYSTEM",
    "Mechanism",
    "NoSandbox",
    "Premises",
    "ProgramSettings",
    "Reach",
    "Start",
    "confined",
    "mechanism",
    "program",
]
