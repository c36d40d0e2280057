"""The reach of a program that an owner installed: an MCP server or a coding agent."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from urllib.parse import quote

from ...runner.contracts.config import Table
from .mechanisms import Start, confined, mechanism
from .reach import Reach, without

# Other programs keep sockets here through which they take orders, such as Docker and the user's session.
SHARED = ("/dev", "/run", "/tmp", "/var/tmp")
SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh")
# What npx, uvx and others download would go to the home folder, which is read-only.
CACHES = {
    "XDG_CACHE_HOME": "cache",
    "npm_config_cache": "npm",
    "UV_TOOL_DIR": "uv-tools",
    "UV_PYTHON_INSTALL_DIR": "uv-python",
}


class ProgramSettings(Table):
    sandbox: bool = True
    read_only: tuple[Path, ...] = ()
    writable: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Premises:
    """The bot's own files."""

    home: Path | None = None  # without one, a program's own folder lasts for one run
    others: Sequence[Path] = ()  # besides the settings in the working folder

    @property
    def private(self) -> list[Path]:
        copies = (".env?*", "sayso.toml?*", ".sayso*", "sayso-backup-*")
        found = [path for pattern in copies for path in Path().glob(pattern) if path.name != ".env.example"]
        paths = (self.home, Path(".env"), Path("sayso.toml"), *self.others, *found)
        return [path.expanduser().absolute() for path in paths if path]


@contextmanager
def program(
    name: str,
    settings: ProgramSettings,
    premises: Premises,
    command: Sequence[str],
    env: Mapping[str, str],
    folder: Path | None,
    state: Sequence[Path] = (),
) -> Iterator[Start]:
    """It may write to `folder`, `state`, its own folder and any that its command names."""
    base = (folder or Path()).expanduser().absolute()
    with ExitStack() as stack:
        if not settings.sandbox:
            yield stack.enter_context(confined(None, Reach(base), command, env))
            return
        by = mechanism()
        if premises.home:
            own = premises.home / "programs" / quote(name, safe="")
        else:
            own = Path(stack.enter_context(TemporaryDirectory(prefix="sayso-")))
        writable = [own, *state, *(path.expanduser() for path in settings.writable)]
        for path in writable:
            if not path.exists():
                path.mkdir(0o700, parents=True, exist_ok=True)

        private = premises.private
        named = _paths(command[1:], base, private)
        given = _paths(
            [part for key in env.keys() - {"HOME"} for part in env[key].split(os.pathsep)], base, private
        )
        installed = _installed(command[0], env, base)
        # A relative path needs the folder that it was written for.
        relative = "/" in command[0] and not os.path.isabs(command[0])
        stays = folder or relative or not all(path.is_absolute() for path in (*named, *given))
        reach = Reach(
            folder=base if stays else own,
            readable=[
                *_machine(),
                *installed,
                *(base / path for path in given),
                *(base / (path.parent if path.suffix in SCRIPTS else path) for path in named),
                *(path.expanduser() for path in settings.read_only),
            ],
            writable=[
                *writable,
                *([base] if folder else []),
                *(base / path for path in named if (base / path).is_dir()),
            ],
            private=private,
            network=True,
        )
        caches = {variable: str(own / cache) for variable, cache in CACHES.items()}
        yield stack.enter_context(confined(by, reach, command, caches | dict(env)))


def _machine() -> list[Path]:
    """All but the shared folders and the bot's working folder, unless that is the account's home."""
    working = [] if Path.home().resolve().is_relative_to(Path.cwd()) else [Path.cwd()]
    left_out = [*(Path(name).resolve() for name in (*SHARED, gettempdir())), *working]
    pieces = list(without(Path("/"), left_out))
    leads_in = [path for path in pieces if any(map(Path(os.path.realpath(path)).is_relative_to, left_out))]
    return [*(path for path in pieces if path not in leads_in), Path("/etc/resolv.conf")]


def _paths(words: Sequence[str], base: Path, private: Sequence[Path]) -> list[Path]:
    """The words that name something on the disk, as `data` or `--root=~/data` may, that is not private."""
    values = (word.partition("=")[2] if word.startswith("-") else word for word in words)
    paths = (Path(os.path.expanduser(value)) for value in values if value)
    return [
        path
        for path in paths
        if os.path.exists(base / path)
        and not any((base / path).resolve().is_relative_to(os.path.realpath(each)) for each in private)
    ]


def _installed(name: str, env: Mapping[str, str], base: Path) -> list[Path]:
    """A program, and what holds its `bin`, such as a virtual environment or `node_modules`."""
    found = shutil.which(base / name if "/" in name else name, path=env.get("PATH"))
    if not found:
        raise FileNotFoundError(f"{name} is not installed")
    files = (Path(found), Path(found).resolve())
    roots = [file.parent.parent for file in files if file.parent.name in ("bin", ".bin")]
    return [*files, *(root for root in roots if not Path.cwd().is_relative_to(root))]
