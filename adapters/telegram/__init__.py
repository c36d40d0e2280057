"""Telegram, through long polling."""

from .channel import TelegramChannel

__all__ = ["TelegramChannel"]
