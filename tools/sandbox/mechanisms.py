"""Starts a program under bubblewrap or, failing that, Landlock."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from ...runner.contracts.tool import ToolError
from .reach import SYSTEM, Reach

Mechanism = Literal["bubblewrap", "Landlock"]

PROBE_SECONDS = 30
NEWEST_LANDLOCK = 11  # the last version of its interface that was tried


class NoSandbox(ToolError):
    def __init__(self, reason: str) -> None:
        self.reason = reason
        install = "Install bubblewrap (sudo apt install bubblewrap) and restart sayso. Or, to"
        self.fix = (
            f"{install if sys.platform == 'linux' else 'To'} let it reach all that the bot can, "
            "set sandbox = false in its table in sayso.toml."
        )
        super().__init__(f"Nothing was run, because this machine has no sandbox: {reason}. {self.fix}")


@dataclass(frozen=True)
class Start:
    """How to start a process. Give it a session of its own, and end it with SIGTERM."""

    command: list[str] = field(repr=False)
    env: dict[str, str] = field(repr=False)
    folder: Path


def mechanism() -> Mechanism:
    """The best that works here. Raises NoSandbox."""
    if sys.platform != "linux":
        raise NoSandbox("sayso has one only for Linux")
    if not (bubblewrap := _bubblewrap_fault(shutil.which("bwrap"))):
        return "bubblewrap"
    if not (landlock := _landlock_fault(NEWEST_LANDLOCK)):
        return "Landlock"
    raise NoSandbox(f"{bubblewrap}, and {landlock}")


@contextmanager
def confined(
    by: Mechanism | None, reach: Reach, command: Sequence[str], env: Mapping[str, str]
) -> Iterator[Start]:
    """With no mechanism it can reach everything, but its processes still end together, and with the bot."""
    if by == "Landlock":  # which cannot give it a /tmp of its own
        with TemporaryDirectory(prefix="sayso-", ignore_cleanup_errors=True) as scratch:
            command = [*_landlock(reach, NEWEST_LANDLOCK, scratch), *command]
            yield Start(_tethered(command), {**env, "TMPDIR": scratch}, reach.folder)
    else:
        yield Start(_tethered([*(_bubblewrap(reach) if by else ()), *command]), dict(env), reach.folder)


def _bubblewrap(reach: Reach) -> list[str]:
    argv: list[object] = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--cap-drop", "ALL"]
    argv += ["--die-with-parent", *(["--share-net"] if reach.network else [])]
    argv += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        argv += [*(["--size", reach.scratch_mb * 2**20] if reach.scratch_mb else []), "--tmpfs", scratch]
    folder = reach.folder.resolve()
    # Such a folder in /tmp would take new files, and lose them.
    frames = [path for path in reach.in_pieces() if path.is_relative_to("/tmp")]
    argv += [word for frame in frames for word in ("--tmpfs", frame)]
    for path, writable in reach.grants().items():
        if os.path.islink(path):
            argv += ["--symlink", path.readlink(), path]
        elif not path.is_relative_to("/proc"):
            place = reach.alias if reach.alias and path == folder else path
            argv += ["--bind-try" if writable else "--ro-bind-try", path, place]
    argv += ["--dir", reach.alias or folder, "--chdir", reach.alias or folder]
    # Root could write to parts of /proc. Others may need to, for a sandbox inside this one.
    for sealed in (*frames, "/dev", "/", *(["/proc"] if os.geteuid() == 0 else [])):
        argv += ["--remount-ro", sealed]
    return [*map(str, argv), "--"]


def _landlock(reach: Reach, newest: int, scratch: str | None = None) -> list[str]:
    grants = {str(path): writable for path, writable in reach.grants().items() if not os.path.islink(path)}
    rules = {
        "grants": grants | ({scratch: True} if scratch else {}),
        # The right to list reaches every folder beneath, so it is given only where no folder is hidden.
        "listable": [
            str(path) for path, hides in reach.in_pieces().items() if not any(map(os.path.isdir, hides))
        ],
        "network": reach.network,
        "newest": newest,
    }
    return [*_helper("landlock.py"), json.dumps(rules)]


def _tethered(command: Sequence[str]) -> list[str]:
    return [*_helper("tether.py"), str(os.getpid()), *command]


def _helper(name: str) -> list[str]:
    """It runs unconfined in the program's folder and environment, so it must load no code from either."""
    file, path = str(Path(__file__).with_name(name)), [os.path.abspath(entry) for entry in sys.path]
    code = f"import sys; sys.path[:] = {path!r}; exec(open({file!r}, 'rb').read())"
    return [sys.executable, "-I", "-S", "-c", code]


@cache
def _bubblewrap_fault(program: str | None) -> str | None:
    if not program:
        return "bubblewrap is not installed"
    return _fault("bubblewrap", _bubblewrap(Reach(Path("/"), SYSTEM, scratch_mb=1)))


@cache
def _landlock_fault(newest: int) -> str | None:
    return _fault("Landlock", _landlock(Reach(Path("/"), SYSTEM), newest))


def _fault(name: Mechanism, start: Sequence[str]) -> str | None:
    try:
        argv = [*start, "/bin/sh", "-c", ":"]
        probe = subprocess.run(argv, input=b"", capture_output=True, env={}, timeout=PROBE_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{name} did not start ({type(error).__name__})"
    last_words = probe.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"{name} failed ({last_words})" if probe.returncode else None
