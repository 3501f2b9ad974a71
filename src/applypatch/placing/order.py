"""Hunks are expected in file order, so each one's places narrow the others'."""

from itertools import pairwise

from . import compare
from .page import Page
from .readings import Proposal

Proposals = dict[int, Proposal]  # by hunk, for those that fit somewhere


def narrow(proposals: Proposals) -> Proposals | None:
    """Without the places that no in-order reading uses. None if there is no such reading."""
    kept, floor = {}, 0
    for n, proposal in proposals.items():
        if not (starts := proposal.between(floor)):
            return None
        kept[n] = proposal._replace(starts=starts)
        floor = starts[0] + proposal.size
    limit = None
    for n, proposal in reversed(kept.items()):
        if limit is not None:
            kept[n] = proposal._replace(starts=proposal.between(0, limit - proposal.size))
        limit = kept[n].starts[-1]
    return kept


def narrow_unordered(page: Page, proposals: Proposals) -> Proposals:
    """In a patch that breaks file order, trust order only between two settled hunks."""
    numbers, kept = list(proposals), dict(proposals)
    settled = [(k, p.starts[0]) for k, p in enumerate(proposals.values()) if len(p.starts) == 1]
    bounds = [(-1, 0), *settled, (len(numbers), len(page))]
    only_shares_lines = all(a <= b for (_, a), (_, b) in pairwise(settled))
    for (first, low), (last, high) in pairwise(bounds):
        if only_shares_lines or (first >= 0 and last < len(numbers)):
            floor = low + proposals[numbers[first]].size if first >= 0 else 0
            for n in numbers[first + 1 : last]:
                starts, size = kept[n].between(low, high), kept[n].size
                # A place that shares lines with a neighbour is not in order either.
                is_clear = starts and floor <= starts[0] and starts[-1] + size <= high
                if is_clear and compare.distinctive(kept[n].hunk.quoted):
                    kept[n] = kept[n]._replace(starts=starts)
    for (_, low), (k, start), (_, high) in zip(bounds, settled, bounds[2:], strict=False):
        if not low <= start <= high:
            kept[numbers[k]] = _with_looser_places(page, kept[numbers[k]], low, high)
    return kept


def _with_looser_places(page: Page, proposal: Proposal, low: int, high: int) -> Proposal:
    """An exact place out of order is no more certain than a loose one in order."""
    if not proposal.size or proposal.liberties or proposal.marks or proposal.hunk.at_end:
        return proposal
    looser = page.find(proposal.hunk.quoted, span=(low, high + proposal.size))
    return proposal._replace(starts=sorted({*proposal.starts, *looser}))
