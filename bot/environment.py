"""The settings that come from the environment, or from `.env` in the working folder."""

import os
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Self

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, PositiveInt, model_validator

from ..runner.contracts.config import Named, Selector, Table
from ..runner.contracts.errors import SetupError
from ..runner.contracts.redact import secrets_in
from .env_file import read_env
from .files import validated

FILE = Path(".env")
# A platform is on when these are set.
TOKENS = {
    "telegram": ("TELEGRAM_BOT_TOKEN",),
    "slack": ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"),
    "discord": ("DISCORD_BOT_TOKEN",),
}
NEEDS_POSTGRES = "This needs Postgres. Set SAYSO_DATABASE_URL to postgresql://USER:PASSWORD@HOST/NAME."
OURS = rf"(sayso|{'|'.join(TOKENS)})_\w+"


def _listed(text: object) -> object:
    return re.findall(r"[^,;\s\[\]\"']+", re.sub(r"\s*:\s*", ":", text)) if isinstance(text, str) else text


def _url(url: str) -> str:
    if not re.fullmatch(r"(http|ws)s?://\S+", url):
        raise ValueError("expected an address that starts with http:// or https://")
    return url


def _token(token: str) -> str:
    if not re.fullmatch(r"[!-~]+", token):
        raise ValueError("it holds a space or a character that no token has; copy it again")
    return token


Url = Annotated[str, AfterValidator(_url)]
Token = Annotated[str, AfterValidator(_token)]


class Environment(Table):
    """The variables, by their names in lower case."""

    sayso_model: str | None = None
    sayso_model_url: Url | None = None
    sayso_model_key: Token | None = None
    sayso_owners: Annotated[tuple[Named, ...], BeforeValidator(_listed)] = ()
    sayso_users: Annotated[tuple[Selector, ...], BeforeValidator(_listed)] = ()
    sayso_home: Path | None = None
    sayso_database_url: str | None = None
    sayso_local_threads: PositiveInt | None = None
    telegram_bot_token: Token | None = None
    telegram_api_url: Url | None = None
    slack_bot_token: Token | None = None
    slack_app_token: Token | None = None
    slack_api_url: Url | None = None
    discord_bot_token: Token | None = None
    discord_api_url: Url | None = None
    discord_gateway_url: Url | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.slack_bot_token) != bool(self.slack_app_token):
            raise ValueError("Slack needs both SLACK_BOT_TOKEN and SLACK_APP_TOKEN")
        if "owners" in self.sayso_owners:
            raise ValueError("SAYSO_OWNERS needs ids such as telegram:1001")
        return self

    @property
    def home(self) -> Path:
        return (self.sayso_home or user_data_path("sayso", appauthor=False)).expanduser().absolute()


def load() -> tuple[Environment, dict[str, str]]:
    """Ours, and every variable, for the model providers' own and for ${NAME} in sayso.toml."""
    for misnamed in (Path(".env.txt"), Path("sayso.toml.txt")):
        if misnamed.exists() and not Path(misnamed.stem).exists():
            raise SetupError(f"Found {misnamed}. Rename it to {misnamed.stem}.")
    saved = read_saved()
    variables = in_force(saved)
    _refuse_misspellings(saved, variables, ".env")
    _refuse_misspellings(
        (name for name in os.environ if name.startswith("SAYSO_")), variables, "The environment"
    )

    ours = {name: variables[name.upper()] for name in Environment.model_fields if name.upper() in variables}
    try:
        return validated(Environment, ours, ".env or the environment", secrets_in(variables)), variables
    except SetupError as error:
        raise SetupError(re.sub(OURS, lambda name: name[0].upper(), str(error).replace(": :", ":"))) from None


def read_saved() -> dict[str, str]:
    """What `.env` sets, with each name in capitals too."""
    saved = read_env(FILE) if FILE.is_file() else {}
    return saved | {name.upper(): value for name, value in saved.items()}


def in_force(saved: Mapping[str, str]) -> dict[str, str]:
    """The environment wins, and an empty value counts as unset."""
    return {name: value.strip() for name, value in {**saved, **os.environ}.items() if value.strip()}


def _refuse_misspellings(names: Iterable[str], variables: Mapping[str, str], source: str) -> None:
    """Other names are left alone: plugins and other programs have their own."""
    unset = [name for name in Environment.model_fields if name.upper() not in variables]
    for name in names:
        unknown = re.fullmatch(OURS, name.lower()) and name.lower() not in Environment.model_fields
        if unknown and (near := get_close_matches(name.lower(), unset, 1, 0.85)):
            raise SetupError(f"{source}: {name} is not a setting. Did you mean {near[0].upper()}?")
