"""Run the real command, and strike it just before its Nth write to the file system.

crashing.py N:FAULT[,N:FAULT] ARGS...      FAULT is a signal's name, or EIO
"""

import errno
import os
import signal
import sys

from applypatch.cli import main

faults = {int(n): fault for n, fault in (part.split(":") for part in sys.argv[1].split(","))}
calls = 0


def watched(function):
    def call(*args, **options):
        global calls
        if function.__name__ != "open" or args[1] & os.O_CREAT:
            calls += 1
            if faults.get(calls) == "EIO":
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            if calls in faults:
                os.kill(os.getpid(), getattr(signal, faults[calls]))
        return function(*args, **options)

    return call


for name in ("open", "write", "link", "symlink", "replace", "unlink", "mkdir", "rmdir", "fsync"):
    setattr(os, name, watched(getattr(os, name)))

sys.exit(main(sys.argv[2:]))
