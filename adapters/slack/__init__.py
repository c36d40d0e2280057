"""Slack, over Socket Mode."""

from .descriptor import Slack as Slack
