"""Telling a guide that is an answer by itself from one that leads to the hunk after it.

A landmark and then a hunk read as one answer. They may be two: the guide for an ambiguous hunk,
and the correction of a stale one. Only the file can tell. If the hunk's lines stand where the
guide points, it is that hunk's guide, and to aim another with it would make a wrong edit.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from ...placing import blocks, guides
from ...placing.page import Page
from ...placing.source import Source
from ...values.patch import Hunk
from .units import Unit

_NEAR = 3  # lines below a guide that are its own, where it is in no block


def parted(answers: Sequence[Unit], source: Source) -> list[Unit]:
    """The answers, with each guide that points away from what follows it standing alone."""
    hunks = (hunk for answer in answers for hunk in _hunks(answer))
    page = Page(source, [hunk._replace(rows=hunk.rows or (" ",)) for hunk in hunks])
    units = []
    for answer in answers:
        first = 0
        for n, (guide, following) in enumerate(pairwise(_hunks(answer)), 1):
            if _points_away(page, guide, following):
                units.append(Unit(answer.guides[first:n], None))
                first = n
        units.append(answer._replace(guides=answer.guides[first:]))
    return units


def _hunks(unit: Unit) -> list[Hunk]:
    return [*unit.guides, unit.change] if isinstance(unit.change, Hunk) else list(unit.guides)


def _points_away(page: Page, guide: Hunk, following: Hunk) -> bool:
    marks, starts = _lines(page, guide), _lines(page, following)
    if not (marks and starts) or len(marks) > guides.MOST_MARKS:
        return False
    if guide == following:  # two hunks are to go in one block
        return True
    size = max(len(guide.rows), 1)
    for mark in marks:
        block = blocks.own_block(page, blocks.head_among(page, mark, mark + size))
        end = block[1] if block else mark + size + _NEAR
        if bisect_right(starts, mark - max(len(following.quoted), 1)) < bisect_left(starts, end):
            return False
    return True


def _lines(page: Page, hunk: Hunk) -> Sequence[int]:
    """Where a guide points, or a hunk's quoted lines start."""
    if hunk.quoted:
        return page.find(hunk.quoted)
    if hunk.anchors:
        return guides.lines_named(page, hunk.anchors[0])
    return [hunk.line - 1] if hunk.line and hunk.line <= len(page) else []
