"""The providers, the local model and their prices."""

from .opening import open_model

__all__ = ["open_model"]
