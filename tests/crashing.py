"""Run the real command, and strike it just before its Nth write to the file system.

crashing.py N:FAULT[,N:FAULT] ARGS...      FAULT is a signal's name, or EIO
"""

import errno
import os
import signal
import sys

from applypatch.cli import main
from applypatch.workspaces.local.platform import system

faults = {int(n): fault for n, fault in (part.split(":") for part in sys.argv[1].split(","))}
calls = 0


def watched(function):
    def call(*args, **options):
        global calls
        if function.__name__ != "open" or args[1] & os.O_CREAT:
            calls += 1
            if faults.get(calls) == "EIO":
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            if faults.get(calls) == "SIGKILL":
                os._exit(9)  # as abrupt, and Windows has it too
            if calls in faults:
                signal.raise_signal(getattr(signal, faults[calls]))
        return function(*args, **options)

    return call


for name in "open write ftruncate symlink rename unlink mkdir rmdir fsync".split():
    setattr(os, name, watched(getattr(os, name)))
for name in ("move", "exchange", "replace"):  # these go round `os`
    setattr(system, name, watched(getattr(system, name)))

sys.exit(main(sys.argv[2:]))
