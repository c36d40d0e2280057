"""The `sayso` command. It imports next to nothing until it knows what was asked for."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Callable, Coroutine

from .commands.table import TABLE

# What only the terminal can do: the module whose function of that name does it, and a line of help.
PROGRAMS = {
    "run": ("run", "Serve every configured platform"),
    "chat": ("terminal", "Talk to the agent here, as an owner"),
    "worker": ("worker", "Advance tasks beside other workers, on Postgres"),
    "move": ("data", "Move a SQLite home into Postgres"),
    "init": ("setup.init", "Choose a model and platforms, and write .env"),
    "doctor": ("setup.doctor", "Check the set-up, and name the fix for each fault"),
    "eval": ("evals.program", "Run a suite of cases, and report success and cost"),
    "backup": ("data", "Copy the state, even while sayso runs"),
    "export": ("data", "Write tasks, costs, memories and schedules as JSON Lines"),
    "token": ("web.program", "Make, list and revoke tokens for the console and the API"),
}
ONLINE = ("run", "chat", "worker", "init", "doctor", "eval")
Program = Callable[[argparse.ArgumentParser, list[str]], Coroutine[None, None, int]]


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"sayso {version('sayso')}")
        parser.exit()


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sayso", description="A chat agent that asks before it does anything that matters."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    names = parser.add_subparsers(dest="name", metavar="COMMAND", required=True)
    for name, (_, about) in PROGRAMS.items():
        names.add_parser(name, help=about)
    for entry in TABLE.values():
        names.add_parser(entry.name, help=entry.help)
    return parser


def main() -> None:
    gc.set_threshold(50_000)  # the usual 700 spends much of the start on searching what imports made
    for stream, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, stream) is None:  # closed by the shell
            setattr(sys, stream, open(os.devnull, mode))  # noqa: SIM115
    name = parser().parse_args(sys.argv[1:2]).name
    module, about = PROGRAMS.get(name) or ("terminal", TABLE[name].help)
    function = name if name in PROGRAMS else "command"
    program: Program = getattr(importlib.import_module(f".{module}", __package__), function)

    import asyncio

    from ..runner.contracts import proxies
    from ..runner.contracts.errors import SetupError

    own = argparse.ArgumentParser(prog=f"sayso {name}", description=about, allow_abbrev=False)
    try:
        proxies.respell()
        if name in ONLINE:
            proxies.check()
        code = asyncio.Runner().run(program(own, sys.argv[2:]))
    except SetupError as error:
        print(error, file=sys.stderr)
        code = 2
    except KeyboardInterrupt:
        code = 130
    sys.stdout.flush()
    os._exit(code)  # a plain `def` tool that never returns must not keep the process alive
