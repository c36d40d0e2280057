"""Stored rows that cannot be read are set aside and kept, people are told, and the rest goes on."""

from .faults import describe, examine
from .mending import Mender

__all__ = ["Mender", "describe", "examine"]
