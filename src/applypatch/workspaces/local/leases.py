"""Keeping other programs from opening a file, until our descriptor is closed.

Linux offers this to a file's owner and to root. On Windows, a writer stops the rename itself.
"""

import os
import sys
import time
from contextlib import suppress

WRITERS, EVERYONE = 0, 1  # F_RDLCK and F_WRLCK

_LONGEST_SAVE = 0.25  # seconds that a program may keep a file open, and count as just saving it
_SIGURG = 23
_ALWAYS_REFUSING = (b"nfs", b"nfs4", b"cifs", b"smb3")


def keep_out(fd: int, whom: int) -> bool:
    """False if one of them is known to have the file open, and does not soon close it."""
    if _try(fd, whom) or _is_on_network(fd):
        return True
    deadline = time.monotonic() + _LONGEST_SAVE
    while time.monotonic() < deadline:
        time.sleep(0.002)
        if _try(fd, whom):
            return True
    return False


def _try(fd: int, whom: int) -> bool:
    if sys.platform == "linux":
        import fcntl

        try:
            fcntl.fcntl(fd, fcntl.F_SETSIG, _SIGURG)  # the usual SIGIO would kill us
            fcntl.fcntl(fd, fcntl.F_SETLEASE, whom)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
    return True


def _is_on_network(fd: int) -> bool:
    """Such a disk may refuse a lease on any file, so its refusal says nothing."""
    if sys.platform == "linux":
        device = os.fstat(fd).st_dev
        number = f"{os.major(device)}:{os.minor(device)}".encode()
        with suppress(OSError), open("/proc/self/mountinfo", "rb") as mounts:
            kinds = (line.partition(b" - ")[2] for line in mounts if line.split()[2] == number)
            return any(kind.split()[0] in _ALWAYS_REFUSING for kind in kinds)
    return False
