"""The one judge. Whichever rule proposed a reading, it must pass every guard.

The fourth guard, that a file which parsed still does, needs the whole patch's result. So it is
in `planning.syntax`.
"""

from ..readings import Miss, Proposal, Reading
from . import guided, rivals, spread, structure
from .case import Case
from .done import why_missing

__all__ = ["Case", "judge", "why_missing"]

_GUARDS_OF_THE_PLACE = (guided.find, rivals.find)
_GUARDS_OF_THE_TEXT = (spread.find, structure.find)


def judge(case: Case, proposal: Proposal, reading: Reading | Miss) -> Reading | Miss:
    """`proposal` has one place, and `reading` is what fitting it there came to."""
    for of_the_place in _GUARDS_OF_THE_PLACE if proposal.size else ():
        if miss := of_the_place(case, proposal):
            return miss
    if isinstance(reading, Reading) and reading.liberties and proposal.size:
        for of_the_text in _GUARDS_OF_THE_TEXT:
            if miss := of_the_text(case, proposal, reading):
                return miss
    return reading
