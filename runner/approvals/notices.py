"""News for particular people, in their DMs."""

from collections.abc import Iterable

from ..contracts.channel import Post
from ..delivery import outbox
from ..store import Tx
from .people import People


def tell(people: People, tx: Tx, selectors: Iterable[str], text: str, but: str = "") -> None:
    """`but` is an account that has been told already."""
    for account in people.with_dms(people.expand(selectors) - {but}):
        outbox.send(tx, outbox.direct(account), Post(text, plain=True))
