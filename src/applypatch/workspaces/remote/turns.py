"""Turns among the callers on this machine, which last for all the trips of a visit.

No far lock can be held between trips. Without these turns, writers would read the same file at
once, and all but the first would be refused because it had changed.
"""

import time
from contextlib import suppress

from ...values.errors import PatchError, refusal
from ..local.lock import Lock
from ..local.shelf import Folder

_STAMP = "written"


class NearTurn:
    """A lock on the workspace's shelf. With no shelf, the far lock alone keeps writers apart."""

    def __init__(self, shelf: Folder, wait: float) -> None:
        self._shelf, self._lock = shelf, Lock(shelf.path, wait, alone=True)
        with suppress(OSError):
            shelf.make()
            self._lock.__enter__()

    def was_written_since(self, moment: int) -> bool:
        """Whether an earlier turn may have changed files after this reading of `time_ns`."""
        with suppress(OSError, ValueError), self._shelf.open(_STAMP) as stamp:
            return int(stamp.read()) >= moment
        return False

    def note_writing(self) -> None:
        with suppress(OSError):
            self._shelf.write(_STAMP, b"%d" % time.time_ns())

    def close(self) -> None:
        self._lock.__exit__()


def locked(wait: float) -> PatchError:
    return refusal("locked", f"another patch has held the workspace for {wait:g} s: try again")
