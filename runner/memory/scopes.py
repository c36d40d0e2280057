"""Whose memory a conversation may use."""

from dataclasses import dataclass

from ..contracts.channel import Place
from ..contracts.tool import Context
from ..runtime import Runtime
from . import links

EVERYONE = "everyone"


@dataclass(frozen=True)
class Scope:
    person: str
    room: str
    accounts: tuple[str, ...] = ()  # in a DM, all of that person's; in a group, none

    @property
    def saves_to(self) -> str:
        return personal(self.person) if self.accounts else f"room {self.room}"

    @property
    def own(self) -> list[str]:
        return list(map(personal, self.accounts)) or [self.saves_to]

    @property
    def readable(self) -> list[str]:
        return [*self.own, EVERYONE]


def personal(account: str) -> str:
    return f"person {account}"


async def of_place(rt: Runtime, person: str, place: Place, private: bool) -> Scope:
    return Scope(person, place.room, tuple(await links.accounts(rt, person)) if private else ())


async def of_call(rt: Runtime, ctx: Context) -> Scope:
    return await of_place(rt, ctx.person.id, Place.parse(ctx.conversation), ctx.private)
