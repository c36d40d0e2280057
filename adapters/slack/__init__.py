"""Slack, over Socket Mode."""

from .channel import SlackChannel

__all__ = ["SlackChannel"]
