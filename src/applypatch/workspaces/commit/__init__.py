"""All of a plan or none of it, on any disk. Nothing here does I/O.

`transaction` turns a plan into `actions`, and `recovery` turns what a `Disk` observes into more
of them. A workspace supplies the disk, and hands its visit's writing to a `Committer`.
"""

from .committer import Committer
from .disk import Changed, Disconnected, Disk, Identity, Unreplaceable
from .journal import DONE, journal_paths

__all__ = [
    "DONE",
    "Changed",
    "Committer",
    "Disconnected",
    "Disk",
    "Identity",
    "Unreplaceable",
    "journal_paths",
]
