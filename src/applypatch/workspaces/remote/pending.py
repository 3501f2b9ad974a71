"""A note, kept here, of a commit whose reply has not come.

A commit that ran to its end leaves no journal, and nor does one that never arrived. Only the files
can tell the two apart, and the note says what to look for.
"""

import json
from contextlib import suppress
from typing import NamedTuple

from ...planning import Plan
from ..bounds import Bounds
from ..commit import Disk
from ..commit.fingerprints import fingerprint_of
from ..protocol import Receipt, Shelf, Witness

_NAME = "pending"


class Pending(NamedTuple):
    id: str
    files: dict[str, list[str | None]]
    """The fingerprint of each before and after."""

    def is_applied(self, disk: Disk) -> bool | None:
        """Asked once any journal is settled. None if later edits have left no way to tell."""
        now = disk.observe(list(self.files))
        telling = ((now[path], old, new) for path, (old, new) in self.files.items() if old != new)
        verdicts = {held == new for held, old, new in telling if held in (old, new)}
        return verdicts.pop() if len(verdicts) == 1 else None


def pending_on(shelf: Shelf) -> Pending | None:
    with suppress(OSError, ValueError), shelf.open(_NAME) as file:
        return Pending(*json.load(file))
    return None


def clear(shelf: Shelf) -> None:
    shelf.remove(_NAME)


class Noting:
    """A witness that also leaves the note."""

    def __init__(
        self, witness: Witness, shelf: Shelf, plan: Plan, bounds: Bounds, method: str
    ) -> None:
        self.written, self.abandoned = witness.written, witness.abandoned
        self._witness, self._shelf = witness, shelf
        files = {
            bounds.path(key): [f and fingerprint_of(method, f) for f in (plan.reads.get(key), new)]
            for key, new in plan.writes().items()
        }
        self.pending = Pending("", files)

    def begun(self, receipt: Receipt) -> None:
        self.pending = self.pending._replace(id=receipt.id)
        with suppress(OSError):
            self._shelf.write(_NAME, json.dumps(self.pending).encode())
        self._witness.begun(receipt)
