"""Posts are queued in the transaction that causes them. The courier delivers them."""

import secrets
import time
from collections.abc import Sequence
from functools import cache
from typing import Literal

from pydantic import ConfigDict, TypeAdapter

from ..contracts.channel import Channel, Place, Post
from ..store import Tx, Unreadable
from ..store.queries import outbox as queries

# A slot is a message that later posts replace. `update` keeps the slot and `last` gives it up; `anew` does
# too, but as a new message, since an edit notifies nobody.
Mode = Literal["update", "last", "anew"]


def direct(person: str) -> Place:
    """Stands for a person's DM until it is resolved."""
    platform, _, id = person.partition(":")
    return Place(platform, f"@{id}")


async def resolve(channel: Channel, place: Place) -> Place:
    """The real DM for what `direct` gave. Any other place is itself."""
    return await channel.direct(f"{place.platform}:{place.chat[1:]}") if place.chat[:1] == "@" else place


def send(tx: Tx, place: Place, post: Post) -> None:
    _queue(tx, place, [post], "", "last")


def show(tx: Tx, place: Place, slot: str, post: Post | None, mode: Mode) -> None:
    """Put a post in a slot, or with None take the slot's message away."""
    where = (str(place), slot)
    tx.run(queries.DROP_UNTRIED, *where)
    if post or tx.one(queries.SHOWN_SINCE, *where) or tx.one(queries.LATER_IN_SLOT, *where, 0):
        _queue(tx, place, [post] if post else [], slot, mode)


def take_back(tx: Tx, id: int, retry: bool) -> bool:
    """Queue again, or drop, a post that was set aside. Returns whether there was one."""
    if place := tx.value(queries.RETRY_REFUSED if retry else queries.DROP_REFUSED, id):
        tx.signal("outbox", place)
    return bool(place)


def _queue(tx: Tx, place: Place, parts: list[Post], slot: str, mode: Mode) -> None:
    key = secrets.token_hex(8)
    tx.insert(
        "outbox", place=str(place), slot=slot, mode=mode, key=key, parts=encode(parts), created=time.time()
    )
    tx.signal("outbox", str(place))


@cache
def _codec() -> TypeAdapter[list[Post]]:
    return TypeAdapter(list[Post], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))


def encode(parts: Sequence[Post]) -> str:
    return _codec().dump_json(list(parts), exclude_defaults=True).decode()


def decode(parts: str) -> list[Post]:
    try:
        return _codec().validate_json(parts)
    except ValueError:
        raise Unreadable("its content is garbled") from None
