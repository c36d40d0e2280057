"""The databases, and all of the SQL."""

from .interface import (
    Either,
    MendingStore,
    NoRoom,
    Query,
    Row,
    Store,
    StoreError,
    T,
    Tx,
    Unreadable,
    patiently,
    read_patiently,
)

__all__ = [
    "Either",
    "MendingStore",
    "NoRoom",
    "Query",
    "Row",
    "Store",
    "StoreError",
    "T",
    "Tx",
    "Unreadable",
    "patiently",
    "read_patiently",
]
