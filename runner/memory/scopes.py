"""Whose memory a conversation may use."""

from dataclasses import dataclass

from ..contracts.channel import Person

EVERYONE = "everyone"


@dataclass(frozen=True)
class Scope:
    person: Person
    room: str
    accounts: tuple[str, ...]  # in a DM, all of that person's; in a group, none
    is_owner: bool

    @property
    def saves_to(self) -> str:
        return personal(self.person.id) if self.accounts else f"room {self.room}"

    @property
    def own(self) -> list[str]:
        return list(map(personal, self.accounts)) or [self.saves_to]

    @property
    def readable(self) -> list[str]:
        return [*self.own, EVERYONE]

    @property
    def changeable(self) -> list[str]:
        return self.readable if self.is_owner else self.own


def personal(account: str) -> str:
    return f"person {account}"
