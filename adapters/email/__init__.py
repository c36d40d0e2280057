"""Email: IMAP in, SMTP out."""

from .descriptor import Email as Email
