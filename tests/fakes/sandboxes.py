"""Makes this machine look like one with another sandbox, or with none."""

import shutil
from unittest.mock import patch

import psutil

from sayso.tools.sandbox import mechanism, mechanisms

# Landlock's version 6 is that of Linux 6.12, the oldest that is used.
LANDLOCKS = {"Landlock": mechanisms.NEWEST_LANDLOCK, "Landlock 6": 6, "none": 5}


def use_sandbox(monkeypatch, kind):
    if kind in LANDLOCKS:
        which = shutil.which
        monkeypatch.setattr(
            shutil, "which", lambda name, **how: None if name == "bwrap" else which(name, **how)
        )
        monkeypatch.setattr(mechanisms, "NEWEST_LANDLOCK", LANDLOCKS[kind])
    if kind != "none":
        assert mechanism() == kind.split()[0]


def running_in(folder):
    """The processes that work in a folder. The ids that they know themselves by may be a sandbox's own."""
    return [each for each in psutil.process_iter(["cwd", "cmdline"]) if each.info["cwd"] == str(folder)]


def wrapped_in(prefix):
    """Puts a command, such as one that takes the network away, around each sandbox."""
    tethered = mechanisms._tethered
    return patch.object(mechanisms, "_tethered", lambda command: tethered([*prefix, *command]))
