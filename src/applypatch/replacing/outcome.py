"""What one replacement comes to."""

from collections.abc import Sequence
from typing import NamedTuple

from ..placing import Miss
from ..values.edits import Edit
from ..values.liberties import Liberty


class Made(NamedTuple):
    edits: list[Edit]
    """Whole lines, against the source's text."""
    spans: Sequence[tuple[int, int]]
    """The whole lines that it quotes, by their offsets."""
    final_newline: bool | None = None
    """Whether the file is to end with a newline, if that changes."""
    liberties: Sequence[Liberty] = ()
    note: str = ""


class Failure(NamedTuple):
    miss: Miss
    offsets: Sequence[int] = ()
    """Where the old text stands, if it does."""


Outcome = Made | Failure
