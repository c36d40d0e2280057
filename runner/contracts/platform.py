"""How an adapter describes its platform to `sayso run`, `init` and `doctor`."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, SecretStr

from .channel import Channel
from .config import Table


def _url(url: str) -> str:
    if not re.fullmatch(r"(http|ws)s?://\S+", url):
        raise ValueError("expected an address that starts with http:// or https://")
    return url


def _token(token: object) -> object:
    if isinstance(token, str) and not re.fullmatch(r"[!-~]+", token):
        raise ValueError("it holds a space or a character that no token has; copy it again")
    return token


Url = Annotated[str, AfterValidator(_url)]
Token = Annotated[SecretStr, BeforeValidator(_token)]


@dataclass(frozen=True)
class Finding:
    id: str  # what was checked
    status: Literal["ok", "warning", "fault"]
    detail: str
    setting: str = ""  # what to change
    fix: str = ""


class Platform(Table):
    """A subclass describes a platform, and its fields are the settings. An instance is one that is on.

    Every start imports the subclass, so its module leaves heavy imports to `build` and `check`.
    """

    name: ClassVar[str]
    command_prefix: ClassVar[str] = "/"
    guide: ClassVar[str] = ""  # how to get its tokens
    in_toml: ClassVar[bool] = False  # set in the table [NAME] of sayso.toml, and not in variables NAME_FIELD

    @abstractmethod
    def build(self) -> Channel:
        """A channel that has not connected yet."""

    @abstractmethod
    async def check(self, named: Sequence[str]) -> list[Finding]:
        """Try the settings without disturbing a running bot. `named` holds the ids that settings mention."""
