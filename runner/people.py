"""Who is admitted, who is an owner, and which accounts are one human."""

import logging
import time
from collections.abc import Iterable, Mapping

from .channel import Channel, Person
from .config import OWNERS, Config

log = logging.getLogger(__name__)

TERMINAL = "terminal:owner"
TRUST_GROUPS_FOR = 600  # seconds, while a platform will not list them


def is_group(selector: str) -> bool:
    return selector.count(":") == 2


class People:
    def __init__(
        self, owners: Iterable[str], users: Iterable[str], config: Config, channels: Mapping[str, Channel]
    ) -> None:
        self._owners, self._users, self._channels = (*owners, TERMINAL), tuple(users), channels
        self._humans = {account: accounts[0] for accounts in config.people.values() for account in accounts}
        self._approvers = [*config.approvals.escalate_to, *(a for r in config.rules for a in r.approvers)]
        requesters = (person for rule in config.rules for person in rule.requester or ())
        self._groups = set(filter(is_group, [*self._owners, *self._users, *self._approvers, *requesters]))
        self._members: dict[str, tuple[float, set[str]]] = {}

    async def refresh(self, max_age: float = 60) -> bool:
        """Ask the platforms who is in the named groups. Returns whether every group is now known."""
        known = True
        for group in self._groups:
            age = time.monotonic() - self._members[group][0] if group in self._members else None
            channel = self._channels.get(group.partition(":")[0])
            if channel and (age is None or age > max_age):
                try:
                    self._members[group] = (time.monotonic(), await channel.members(group))
                except Exception as error:
                    log.warning("cannot list %s: %s", group, error)
                    if age is None or age > TRUST_GROUPS_FOR:
                        self._members.pop(group, None)
                        known = False
        return known

    def expand(self, selectors: Iterable[str]) -> set[str]:
        accounts: set[str] = set()
        for selector in selectors:
            if selector == OWNERS:
                accounts |= self.expand(self._owners)
            elif is_group(selector):
                accounts |= self._members.get(selector, (0, set()))[1]
            else:
                accounts.add(selector)
        return accounts

    def has_groups(self, selectors: Iterable[str]) -> bool:
        return any(self.has_groups(self._owners) if s == OWNERS else is_group(s) for s in selectors)

    def among(self, person: Person, selectors: Iterable[str]) -> bool:
        accounts = self.expand(selectors)
        everyone = f"{person.id.partition(':')[0]}:*"
        return person.id in accounts or (everyone in accounts and not person.guest and not person.bot)

    def is_owner(self, person: Person) -> bool:
        return self.among(person, [OWNERS])

    def admits(self, person: Person) -> bool:
        return self.among(person, [OWNERS, *self._users])

    def may_approve(self, person: Person) -> bool:
        """Whether any rule names them, admitted or not."""
        return self.among(person, [OWNERS, *self._approvers])

    def named_on(self, platform: str) -> set[str]:
        named = {*self._owners, *self._users}
        return {s for s in named if s.startswith(f"{platform}:") and not is_group(s) and not s.endswith("*")}

    def human(self, account: str) -> str:
        return self._humans.get(account, account)
