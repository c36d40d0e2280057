"""The terminal's side of `sayso chat` and of the owner commands."""

from .client import chat, command

__all__ = ["chat", "command"]
