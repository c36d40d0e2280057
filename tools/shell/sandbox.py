"""The bubblewrap sandbox: what a command sees in it, and whether it works here."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..files.workspace import MOUNT
from .settings import ShellSettings

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
ETC = ("alternatives", "fonts", "ld.so.cache", "localtime", "ssl/certs", "pki/tls/certs", "pki/ca-trust")
ETC_FOR_NETWORK = ("hosts", "nsswitch.conf", "resolv.conf")


def bubblewrap(settings: ShellSettings, private: Sequence[Path], workspace: Path | None) -> list[str]:
    """The start of a command line. Folders in `private` are covered where they would be in view."""
    etc = ETC + ETC_FOR_NETWORK if settings.network else ETC
    shown = [
        *map(Path, SYSTEM),
        *(Path("/etc", name) for name in etc),
        *map(Path.absolute, settings.read_only),
    ]
    argv: list[Any] = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--cap-drop", "ALL"]
    # As process 1, the command is not reported as over until everything that it started is gone.
    argv += ["--die-with-parent", "--as-pid-1", *(["--share-net"] if settings.network else [])]
    argv += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        argv += ["--size", settings.memory_mb * 2**20, "--tmpfs", scratch]
    covered = {
        folder / secret.relative_to(folder.resolve())
        for folder in shown
        for secret in map(Path.resolve, private)
        if secret.is_dir() and secret.is_relative_to(folder.resolve())
    }
    # Outer folders first, so that one which the owner lists shows even inside a covered one.
    for folder in sorted({*shown, *covered}):
        argv += ["--tmpfs", folder] if folder in covered else ["--ro-bind-try", folder, folder]
    argv += ["--bind", workspace, MOUNT] if workspace else ["--dir", MOUNT]
    for folder in (*covered, Path("/dev"), Path("/proc"), Path("/")):
        argv += ["--remount-ro", folder]
    return [*map(str, argv), "--chdir", str(MOUNT), "--"]


def sandbox_fault(settings: ShellSettings, private: Sequence[Path] = ()) -> str | None:
    """Why there is no sandbox here, or None if there is one."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    try:
        argv = [*bubblewrap(settings, private, None), "/bin/bash", "-c", ":"]
        probe = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, env={}, timeout=5)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap did not start ({type(error).__name__})"
    return (
        f"bubblewrap failed ({probe.stderr.decode(errors='replace').strip()})" if probe.returncode else None
    )
