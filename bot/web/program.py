"""`sayso token`. It leaves the home's lock alone, so it works whether or not the bot runs."""

import json
import sys
from argparse import ArgumentParser, Namespace

from pydantic import TypeAdapter, ValidationError

from ...runner.contracts.errors import SetupError
from ...runner.service import Tokens
from ..settings import Settings, load
from . import tokens
from .settings import Account


async def token(parser: ArgumentParser, argv: list[str]) -> int:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions.add_parser("console", help="print the console's sign-in link")
    new = actions.add_parser("new", help="make an API token with one person's rights")
    new.add_argument("person", help="such as telegram:1001, or web:CI for a program")
    new.add_argument("label", nargs="*", help="what it is for")
    actions.add_parser("list", help="list the API tokens").add_argument("--json", action="store_true")
    revoke = actions.add_parser("revoke", help="end a token; the console's is replaced")
    revoke.add_argument("id", help="from the list, or console")
    args, settings = parser.parse_args(argv), load()
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if args.action == "console":
            return _link(settings)
        async with Tokens.open(settings.home, settings.env.sayso_database_url) as kept:
            return await {"new": _new, "list": _list, "revoke": _revoke}[args.action](settings, kept, args)
    except OSError as error:
        raise SetupError(f"Cannot use {settings.home} as SAYSO_HOME: {error.strerror}.") from error


def _link(settings: Settings) -> int:
    console, served = settings.toml.console, settings.home / tokens.CONSOLE_ADDRESS
    if not console.enabled:
        raise SetupError("The console is off. Set enabled = true under [console] in sayso.toml.")
    if served.exists():
        address = served.read_text()
    else:
        address = tokens.address(console.host, console.port)
        print("sayso is not running. The link works once `sayso run` has started.", file=sys.stderr)
    # A browser sends the part after # to no server.
    print(f"{address}/#token={tokens.console_token(settings.home)}")
    return 0


async def _new(settings: Settings, kept: Tokens, args: Namespace) -> int:
    try:
        person: str = TypeAdapter(Account).validate_python(args.person)
    except ValidationError as error:
        raise SetupError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    id = await kept.add(secret := tokens.fresh(), person, " ".join(args.label))
    print(f"Token {id} acts as {person}, while they are admitted. It is shown only now:", file=sys.stderr)
    print(secret)
    return 0


async def _list(settings: Settings, kept: Tokens, args: Namespace) -> int:
    rows = [row | {"created": settings.when(row["created"])} for row in await kept.listed()]
    lines = "\n".join("  ".join(row.values()).rstrip() for row in rows)
    print(json.dumps(rows, indent=2) if args.json else lines or "There are no API tokens.")
    return 0


async def _revoke(settings: Settings, kept: Tokens, args: Namespace) -> int:
    id = args.id.lower()
    if id == "console":
        tokens.renew_console_token(settings.home)
        await kept.audit_console_renewal()
        print("The old link no longer works. `sayso token console` prints the new link.")
    elif await kept.revoke(id):
        print(f"Revoked {id}.")
    else:
        print("There is no such token. `sayso token list` shows their ids.", file=sys.stderr)
        return 1
    return 0
