"""Repair: one context line is nearly right, and the rest pins the place without it."""

from collections.abc import Iterator

from ...values.patch import Hunk
from .. import compare
from ..compare import fold
from ..page import Page
from ..readings import Proposal
from .limits import few


def one_line(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    rows = [row for row in hunk.rows if row[0] != "+"]
    wanted = [fold(row[1:]) for row in rows]
    absent = [k for k, key in enumerate(wanted) if not page.count(key)]
    # A line that stands anywhere in the file may be quoted rightly, and mean another place.
    if len(absent) != 1 or rows[absent[0]][0] != " ":
        return
    (k,) = absent
    if not compare.distinctive(wanted[:k] + wanted[k + 1 :]):
        return
    starts = _fitting_but_for(page, wanted, k)
    if len(starts) == 1 and _is_slip(wanted[k], fold(page.line(starts[0] + k))):
        yield Proposal(hunk, starts)


def _fitting_but_for(page: Page, wanted: list[str], k: int) -> list[int]:
    """The starts at which every line but line `k` fits."""
    sides = [(lines, n) for lines, n in ((wanted[:k], 0), (wanted[k + 1 :], k + 1)) if lines]
    rarer, offset = min(sides, key=lambda side: len(page.find(side[0])))
    starts = [line - offset for line in few(page.find(rarer))]
    return [
        start
        for start in starts
        if 0 <= start <= len(page) - len(wanted)
        and all(page.find(lines, span=(start + n, start + n + len(lines))) for lines, n in sides)
    ]


def _is_slip(quoted: str, real: str) -> bool:
    return compare.is_close(quoted, real) or (len(quoted) >= 12 and quoted in real)
