"""Repair: one context line is nearly right."""

from collections.abc import Iterator, Sequence

from ...values.patch import Hunk
from .. import compare
from ..compare import fold, is_close
from ..page import Page
from ..readings import Proposal
from .limits import few

_TELLING = 24  # characters; a shorter line says too little to be known again with a typo in it
_LARGEST_SEARCHED = 5000  # lines of a file in which a lone line is looked for
_MOST_SUSPECTS = 20  # quoted lines


def one_line(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    """The other lines pin the place, or else the slip is a typo and no other line is like it."""
    rows = [row for row in hunk.rows if row[0] != "+"]
    wanted = [fold(row[1:]) for row in rows]
    absent = [k for k, key in enumerate(wanted) if not page.count(key)]
    if len(absent) > 1:
        return
    for k in absent or range(min(len(wanted), _MOST_SUSPECTS)):
        pins = compare.distinctive(wanted[:k] + wanted[k + 1 :])
        # A line that stands elsewhere in the file may be quoted rightly, and mean that place.
        if rows[k][0] != " " or not wanted[k] or not (absent or len(pins) >= 2):
            continue
        starts = _fitting_but_for(page, wanted, k)
        real = {start: fold(page.line(start + k)) for start in starts}
        close = [start for start, line in real.items() if _is_slip(wanted[k], line)]
        if absent and len(close) > 1:
            close = [start for start in close if compare.is_slight(wanted[k], real[start])]
        if len(close) == 1:
            is_pinned = len(starts) == 1 and pins
            is_typo = _is_typo(wanted[k], real[close[0]])
            is_telling = pins or len(wanted[k]) >= _TELLING
            is_known = is_telling and (is_typo or compare.is_slight(wanted[k], real[close[0]]))
            if (is_pinned and is_typo) or (absent and (is_pinned or is_known)):
                yield Proposal(hunk, close)


def _fitting_but_for(page: Page, wanted: list[str], k: int) -> Sequence[int]:
    """The starts at which every line but line `k` fits."""
    sides = [(lines, n) for lines, n in ((wanted[:k], 0), (wanted[k + 1 :], k + 1)) if lines]
    if not sides:
        return range(len(page)) if len(page) <= _LARGEST_SEARCHED else ()
    rarer, offset = min(sides, key=lambda side: len(page.find(side[0])))
    starts = [line - offset for line in few(page.find(rarer))]
    return [
        start
        for start in starts
        if 0 <= start <= len(page) - len(wanted)
        and all(page.find(lines, span=(start + n, start + n + len(lines))) for lines, n in sides)
    ]


def _is_slip(quoted: str, real: str) -> bool:
    return is_close(quoted, real) or (len(quoted) >= 12 and quoted in real)


def _is_typo(quoted: str, real: str) -> bool:
    """Whether they differ only in a last comma or stop, or in a letter or two that one lacks."""
    if quoted.rstrip(",;.") == real.rstrip(",;."):
        return True
    short, long = sorted((quoted, real), key=len)
    at, size = compare.first_difference(short, long), len(long) - len(short)
    is_in_word = at > 0 and size <= 2 and long[at - 1 : at + size].isalpha()
    return is_in_word and long[:at] + long[at + size :] == short
