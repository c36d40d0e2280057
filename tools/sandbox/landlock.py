"""A program: `landlock.py RULES COMMAND...` confines itself, then becomes the command.

Landlock holds files and signals, and keeps it out of other processes' memory and environment. A seccomp
filter shuts what Landlock leaves open.
"""

import ctypes
import errno
import json
import os
import signal
import socket
import sys
from contextlib import suppress

import landlockpy
import pyseccomp
from landlockpy import AccessFS, AccessNet, Ruleset, Scope
from pyseccomp import MASKED_EQ, NE, Arg

HOLDS_SIGNALS, HOLDS_SOCKET_FILES = 6, 9  # versions of Landlock's interface
READ = AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.EXECUTE
OF_A_FILE = (
    AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE | AccessFS.EXECUTE | AccessFS.RESOLVE_UNIX
)
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
# The account's keyrings and shared memory, and io_uring, which opens sockets out of the filter's sight.
SHUT = (
    "add_key keyctl request_key io_uring_setup mq_open mq_unlink "
    "msgctl msgget msgrcv msgsnd semctl semget semop semtimedop shmat shmctl shmget"
)
CAPABILITIES_V3 = 0x20080522


def main(rules: str, command: list[str]) -> None:
    given = json.loads(rules)
    version = min(landlockpy.abi_version(), given["newest"])
    if version < HOLDS_SIGNALS:
        sys.exit("it needs Linux 6.12 or later")
    restrict(version, given["grants"], given["listable"])
    filter_calls(version, given["network"])
    drop_capabilities()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")


def restrict(version: int, grants: dict[str, bool], listable: list[str]) -> None:
    everything = landlockpy.flags.fs_for_abi(version)
    scopes = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET
    with Ruleset(handled_fs=everything, handled_net=AccessNet.NONE, scoped=scopes) as ruleset:
        for path, writable in (grants | dict.fromkeys(DEVICES, True)).items():
            access = everything if writable else READ
            with suppress(FileNotFoundError, PermissionError):
                ruleset.allow_path(path, access if os.path.isdir(path) else access & OF_A_FILE)
        for path in listable:
            ruleset.allow_path(path, AccessFS.READ_DIR)
        ruleset.restrict()


def filter_calls(version: int, network: bool) -> None:
    calls, refuse = pyseccomp.SyscallFilter(pyseccomp.ALLOW), pyseccomp.ERRNO(errno.EPERM)
    for name in SHUT.split():
        calls.add_rule(refuse, name)
    calls.add_rule(refuse, "prlimit64", Arg(0, NE, 0), Arg(2, NE, 0))  # setting another process's limits
    if version < HOLDS_SOCKET_FILES:
        # The kernel reads the low 32 bits of a family, and the low 4 of a type.
        calls.add_rule(refuse, "socket", Arg(0, MASKED_EQ, 0xFFFFFFFF, socket.AF_UNIX))
        for sends_anywhere in (socket.SOCK_DGRAM, socket.SOCK_RAW):
            calls.add_rule(refuse, "socketpair", Arg(1, MASKED_EQ, 0xF, sends_anywhere))
    if not network:
        calls.add_rule(refuse, "socket", Arg(0, NE, socket.AF_UNIX))
    calls.load()


def drop_capabilities() -> None:
    """With them, root could read any process's environment. `restrict` has made the loss permanent."""
    header, none = (ctypes.c_uint32 * 2)(CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None).capset(header, none):
        sys.exit("it could not give up root's powers")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
