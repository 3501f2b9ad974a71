"""One hunk on its way to a place."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from ..values.errors import Code
from ..values.patch import Hunk
from .source import Source


class Miss(NamedTuple):
    """Why a hunk has no place."""

    code: Code
    message: str
    places: Sequence[int] = ()
    """Positions worth showing: the candidates, or where the result stands."""
    region: tuple[int, int] | None = None
    """Where to look for the nearest lines, if not in the whole file."""


class Slot:
    """Each rule narrows `starts`. It ends with one place left, or with a `miss`."""

    __slots__ = ("block", "exact", "hunk", "marks", "miss", "notes", "quoted", "source", "starts")

    def __init__(self, source: Source, hunk: Hunk) -> None:
        self.source = source
        self.starts: Sequence[int] = ()
        self.marks: Sequence[int] = ()
        """The lines that the hunk's anchors name."""
        self.notes: list[str] = []
        self.miss: Miss | None = None
        self.quote(hunk)

    def quote(self, hunk: Hunk) -> None:
        self.hunk, self.quoted, self.exact = hunk, hunk.quoted, True
        self.block = "\n".join(self.quoted) + "\n" if self.quoted else ""

    def end(self, start: int) -> int:
        return start + len(self.block) if self.exact else self.source.after(start, len(self.quoted))

    def between(self, low: int, high: int | None = None) -> Sequence[int]:
        """The places that start from `low` to `high`, both included."""
        last = len(self.starts) if high is None else bisect_right(self.starts, high)
        return self.starts[bisect_left(self.starts, low) : last]

    def fail(
        self,
        code: Code,
        message: str,
        places: Sequence[int] = (),
        region: tuple[int, int] | None = None,
    ) -> None:
        self.miss, self.starts = Miss(code, message, places, region), ()
