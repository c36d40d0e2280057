"""One use of a command, for the audit log."""

from typing import NamedTuple

from ..contracts.channel import Person
from ..contracts.text import clip
from ..journal import audit
from ..store import Tx


class Deed(NamedTuple):
    by: Person
    command: str
    text: str

    def record(self, tx: Tx) -> None:
        """In the transaction of the change that it makes."""
        audit.record(tx, self.by.id, self.command, clip(self.text, 200))
