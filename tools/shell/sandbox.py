"""Runs one command within limits, in bubblewrap where that works."""

import asyncio
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, DirectoryPath, Field

from ..files.workspace import MOUNT

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
ETC = ("alternatives", "fonts", "ld.so.cache", "localtime", "ssl/certs", "pki/tls/certs", "pki/ca-trust")
ETC_FOR_NETWORK = ("hosts", "nsswitch.conf", "resolv.conf")
KEPT_BYTES = 200_000  # of each end of the output
FLOOD_BYTES = 50 * 2**20


class ShellSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    enabled: bool = True
    network: bool = False
    seconds: float = Field(default=120, gt=0)
    memory_mb: int = Field(default=1024, ge=16)
    processes: int = Field(default=256, ge=8)
    file_mb: int = Field(default=1024, ge=1)
    read_only: tuple[DirectoryPath, ...] = ()  # further folders to show, such as a toolchain
    path: str = "/usr/local/bin:/usr/bin:/bin"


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


async def run(command: str, settings: ShellSettings, folder: Path, sandbox: Sequence[str]) -> str:
    """A command's output and how it ended. Nothing that it started is left, even when cancelled."""
    limits = f"ulimit -c 0 -f {settings.file_mb * 1024}; ulimit -d {settings.memory_mb * 1024} 2>/dev/null"
    if sandbox:  # elsewhere, this would count the user's other processes; it counts threads too
        limits += f"; ulimit -u {settings.processes * 8} 2>/dev/null"
    transport, output = await asyncio.get_running_loop().subprocess_exec(
        _Output,
        *sandbox,
        *("/bin/bash", "-c", f'{limits}; /bin/bash -c -- "$1"; exit', "bash", command),
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        cwd=folder,
        env={"PATH": settings.path, "HOME": str(MOUNT if sandbox else folder), "LANG": "C.UTF-8"},
        start_new_session=True,
    )
    pid, deadline, passed = transport.get_pid(), time.monotonic() + settings.seconds, None
    try:
        while not passed and not await _within(0.1, output.exited):
            if time.monotonic() > deadline:
                passed = f"{settings.seconds:g} seconds"
            elif output.size > FLOOD_BYTES:
                passed = f"{FLOOD_BYTES // 2**20} MB of output"
            else:
                passed = await asyncio.to_thread(_excess, pid, settings)
    finally:
        try:
            for _ in range(50):
                if output.exited.is_set():
                    break
                _kill_descendants(pid)
                await _within(0.02, output.exited)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
            try:
                await _within(1, output.closed)
            finally:
                transport.close()
    ending = f"Stopped at the limit of {passed}" if passed else f"Exit code {transport.get_returncode()}"
    return f"[{ending}]\n{output}".rstrip()


class _Output(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.head, self.tail, self.size = bytearray(), bytearray(), 0
        self.exited, self.closed = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        room = KEPT_BYTES - len(self.head)
        self.head += data[:room]
        self.tail += data[room:]
        del self.tail[:-KEPT_BYTES]
        self.size += len(data)

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()

    def __str__(self) -> str:
        missing = self.size - len(self.head) - len(self.tail)
        gap = f"\n[{missing:,} bytes left out]\n" if missing else ""
        return (self.head + gap.encode() + self.tail).decode(errors="replace")


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


def _excess(pid: int, settings: ShellSettings) -> str | None:
    """The limit that a command's processes pass together. `ulimit` holds only each by itself."""
    import psutil

    family, memory = [], 0
    with suppress(psutil.Error):
        family = psutil.Process(pid).children(recursive=True)
    if len(family) > settings.processes:
        return f"{settings.processes} processes"
    for process in family:
        with suppress(psutil.Error):
            memory += process.memory_info().rss
    return f"{settings.memory_mb} MB of memory" if memory > settings.memory_mb * 2**20 else None


def _kill_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
