"""The one judge. Whichever rule proposed a reading, it must pass every guard.

The fourth guard, that a file which parsed still does, needs the whole patch's result. So it is
in `planning.syntax`.
"""

from ..readings import Miss, Proposal, Reading
from . import rivals, spread, structure
from .case import Case
from .rivals import why_missing

__all__ = ["Case", "judge", "why_missing"]


def judge(case: Case, proposal: Proposal, reading: Reading | Miss) -> Reading | Miss:
    """`proposal` has one place, and `reading` is what fitting it there came to."""
    if miss := rivals.find(case, proposal):
        return miss
    if isinstance(reading, Miss):
        return reading
    for guard in (spread.find, structure.find) if reading.liberties else ():
        if miss := guard(case, proposal, reading):
            return miss
    return reading
