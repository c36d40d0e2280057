"""A conversation's events, and the fold that makes tasks of them."""

from .storage import Journal, all_actions, family, fold, history, journal_of, read, record, replay

__all__ = ["Journal", "all_actions", "family", "fold", "history", "journal_of", "read", "record", "replay"]
