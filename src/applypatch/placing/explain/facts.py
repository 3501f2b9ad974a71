"""What is known about a miss, apart from its wording. Lines count from 0."""

from typing import NamedTuple

from ...values.patch import Hunk
from ..readings import Miss, Span
from ..slips import Slip


class Candidate(NamedTuple):
    """A place that fits, and the one way to select it that suits the sender. It has been tried."""

    lines: Span
    landmarks: tuple[str, ...] = ()
    by_number: bool = False
    old_text: Span | None = None
    """Lines around it that stand only here."""


class Difference(NamedTuple):
    line: int
    quoted: str | None
    """None where the hunk leaves out a line of the file."""
    found: str | None
    """None where the file lacks a line of the hunk."""


class Remainder(NamedTuple):
    """Quoted lines that are not beside the rest."""

    first: str
    lines: Span | None
    """Where they stand, if anywhere."""


class Diagnosis(NamedTuple):
    miss: Miss
    hunk: Hunk
    lines: Span | None = None
    """The lines to show: the nearest ones, the result, or the end of the guide's block."""
    candidates: tuple[Candidate, ...] = ()
    same_as: int | None = None
    """An earlier hunk that has the same candidates."""
    differences: tuple[Difference, ...] = ()
    remainder: Remainder | None = None
    slip: Slip | None = None

    @property
    def file_lines(self) -> tuple[int, ...]:
        """The line numbers that it is about, counted from 1."""
        starts = self.miss.places[:40] or (self.lines or ())[:1]
        return tuple(start + 1 for start in starts)
