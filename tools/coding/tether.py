"""A program: `tether.py LIFELINE COMMAND...` runs a command, and leaves none of its processes behind.

LIFELINE is the reading end of a pipe. Only the bot holds the other end, which closes however the bot ends.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 1


def main(lifeline: int, command: list[str]) -> None:
    if sys.platform == "linux":
        # Agents start commands in sessions of their own. Orphans among them now become our children.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        child = subprocess.Popen(command, process_group=0)
    except OSError as error:
        sys.exit(str(error))
    try:
        while True:
            ended, _ = os.waitpid(-1, os.WNOHANG)  # reaps the orphans too
            if ended == child.pid or select.select([lifeline], [], [], 0 if ended else 0.1)[0]:
                break
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        end_descendants()
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)  # where orphans cannot be adopted


def end_descendants() -> None:
    # Gently first, so that git can remove its locks. Then repeatedly, since some may be forking.
    for ending in [signal.SIGTERM] + [signal.SIGKILL] * 10:
        descendants = psutil.Process().children(recursive=True)
        if not descendants:
            return
        for process in descendants:
            with suppress(psutil.Error):
                process.send_signal(ending)
        psutil.wait_procs(descendants, timeout=GRACE_SECONDS)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
