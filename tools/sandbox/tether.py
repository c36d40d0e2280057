"""A program: `tether.py BOT COMMAND...` runs a command, and leaves none of its processes behind.

It ends them when the command ends, on SIGTERM, and when its parent, whose id is BOT, is gone.
"""

import ctypes
import os
import signal
import sys
from contextlib import suppress

PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 1
WATCH_SECONDS = 0.5


def main(bot: int, command: list[str]) -> int:
    if sys.platform == "linux":
        # Programs start others in sessions of their own. Orphans among them now become our children.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals = {signal.SIGCHLD, signal.SIGTERM, signal.SIGALRM}
    for each in signals:
        signal.signal(each, lambda *_: None)  # or some systems would discard it
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    try:
        child = os.posix_spawnp(
            command[0],
            command,
            os.environ,
            setpgroup=0,
            setsigmask=(),
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
        )
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")
    signal.setitimer(signal.ITIMER_REAL, WATCH_SECONDS, WATCH_SECONDS)
    try:
        while signal.sigwait(signals) != signal.SIGTERM and os.getppid() == bot:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:  # reaps the orphans too
                if ended[0] == child:
                    code = os.waitstatus_to_exitcode(ended[1])
                    return code if code >= 0 else 128 - code
        return 1
    finally:
        with suppress(ChildProcessError):  # none is left
            os.waitpid(-1, os.WNOHANG)
            end_descendants()
        with suppress(OSError):
            os.killpg(child, signal.SIGKILL)  # where orphans cannot be adopted


def end_descendants() -> None:
    import psutil

    # Gently first, so that git can remove its locks. Then repeatedly, since some may be forking.
    for ending in [signal.SIGTERM] + [signal.SIGKILL] * 10:
        descendants = psutil.Process().children(recursive=True)
        if not descendants:
            return
        for process in descendants:
            with suppress(psutil.Error):
                if ending == signal.SIGKILL or process.name() != "bwrap":  # whose end kills all inside it
                    process.send_signal(ending)
        psutil.wait_procs(descendants, timeout=GRACE_SECONDS)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
