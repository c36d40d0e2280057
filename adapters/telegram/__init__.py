"""Telegram, through long polling."""

from .descriptor import Telegram as Telegram
