"""Email: IMAP in, SMTP out."""

from .channel import EmailChannel
from .settings import EmailSettings

__all__ = ["EmailChannel", "EmailSettings"]
