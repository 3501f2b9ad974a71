"""Hunks are expected in file order, so each one's places narrow the others'."""

from bisect import bisect_right
from itertools import pairwise

from . import compare, search
from .slot import Slot


def narrow(slots: list[Slot]) -> bool:
    """Drop the places that no in-order reading uses. False, dropping none, if there is none."""
    kept, floor = [], 0
    for slot in slots:
        starts = slot.between(floor)
        if not starts:
            return False
        kept.append(starts)
        floor = slot.end(starts[0])
    limit = None
    for slot in reversed(slots):
        starts = kept.pop()
        if limit is not None:
            starts = starts[: bisect_right(starts, limit, key=slot.end)]
        slot.starts, limit = starts, starts[-1]
    return True


def narrow_unordered(slots: list[Slot]) -> None:
    """In a patch that breaks file order, trust order only between two settled hunks."""
    settled = [(n, slot.starts[0]) for n, slot in enumerate(slots) if len(slot.starts) == 1]
    bounds = [(-1, 0), *settled, (len(slots), len(slots[0].source.text))]
    only_shares_lines = all(a[1] <= b[1] for a, b in pairwise(settled))
    for (first, low), (last, high) in pairwise(bounds):
        if only_shares_lines or (first >= 0 and last < len(slots)):
            for slot in slots[first + 1 : last]:
                if compare.distinctive(slot.quoted):
                    slot.starts = slot.between(low, high) or slot.starts
    for (_, low), (n, start), (_, high) in zip(bounds, settled, bounds[2:], strict=False):
        if not low <= start <= high:
            _admit_looser_place(slots[n], low, high)


def _admit_looser_place(slot: Slot, low: int, high: int) -> None:
    """An exact place out of order is no more certain than a loose one in order."""
    if slot.quoted and not slot.notes and not slot.marks:
        (start,) = slot.starts
        search.loosely(slot)
        slot.starts = sorted({start, *slot.between(low, high)})
