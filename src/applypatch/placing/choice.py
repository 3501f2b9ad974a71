"""Choosing among the places that are left, hunk by hunk from the top."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from ..values.edits import Edit, line_start, splice
from . import blocks, guides
from .fit import edits_of, requote
from .slot import Slot
from .source import Source

_MOST_COMPARED = 2000
_MOST_NEIGHBOURS = 100


def choose(slots: list[Slot], ordered: bool, strict: bool) -> None:
    """Leave each changing hunk with one place or a miss. A landmark may keep several."""
    floor = 0
    earlier: Slot | None = None  # the nearest hunk above that has its place
    for n, slot in enumerate(slots):
        previous = slots[n - 1] if n else None
        landmark = previous if previous and previous.hunk.is_landmark and previous.starts else None
        if len(slot.starts) > 1:
            slot.starts = slot.between(floor) or slot.starts
        if len(slot.starts) > 1:
            start = _by_number(slots, n)
            if start is None and not strict:
                # Where order has already failed, a loose match does not follow from it.
                start = _by_block(slot, landmark, earlier if ordered or slot.exact else None)
            if start is None and not strict and not slot.hunk.is_landmark:
                start = _if_all_alike(slot)
            if start is not None:
                slot.starts = (start,)
            elif not slot.hunk.is_landmark:
                slot.fail("ambiguous", f"the lines fit {len(slot.starts)} places", slot.starts)
        if (slot.marks or landmark) and slot.starts and not slot.hunk.is_landmark:
            guides.check_own_block(slot, slot.marks or _marks(landmark, slot.starts[0]))
        if slot.starts and ordered:
            floor = slot.end(slot.starts[0])
        if len(slot.starts) == 1:
            earlier = slot
        elif not slot.hunk.is_landmark:
            earlier = None


def stated_start(slots: list[Slot], n: int) -> list[int]:
    """Where hunk `n`'s line number points, after the offset that each settled neighbour shows."""
    slot, shifts = slots[n], set()
    if slot.hunk.line is None:
        return []
    for side in (range(n - 1, -1, -1), range(n + 1, len(slots))):
        for other in (slots[k] for k in side[:_MOST_NEIGHBOURS]):
            if other.hunk.line is not None and len(other.starts) == 1 and other.quoted:
                shifts.add(slot.source.number(other.starts[0]) - other.hunk.line)
                break
    starts = [slot.source.position(slot.hunk.line + shift) for shift in sorted(shifts or {0})]
    return [start for start in starts if start is not None]


def _by_number(slots: list[Slot], n: int) -> int | None:
    pointed = [start for start in stated_start(slots, n) if slots[n].between(start, start)]
    return pointed[0] if len(pointed) == 1 else None


def _by_block(slot: Slot, landmark: Slot | None, earlier: Slot | None) -> int | None:
    """The same-block rule, from a landmark, an anchor or the hunk before."""
    source = slot.source
    for marks in (_marks(landmark), slot.marks):
        if len(marks) > 1:
            marks = guides.owners(source, marks, slot.starts)
        if len(marks) > 1 and earlier and (mark := _first_in_block(earlier, marks)) is not None:
            marks = [mark]
        below = slot.between(marks[0]) if len(marks) == 1 else ()
        if below and (len(below) == 1 or _stands_alone(source, marks[0], below, 0)):
            return below[0]
    if earlier and not landmark and not slot.marks and slot.block.strip():
        return _first_in_block(earlier, slot.starts)
    return None


def _first_in_block(earlier: Slot, starts: Sequence[int]) -> int | None:
    (start,) = earlier.starts
    n = bisect_left(starts, earlier.end(start))
    if earlier.hunk.is_landmark:
        origin = blocks.head_among(earlier.source, start, earlier.end(start))
    else:
        rows = earlier.hunk.rows
        lead = next(k for k, row in enumerate(rows) if row[0] != " ")
        origin = earlier.source.after(start, lead)
        origin = line_start(earlier.source.text, origin, up=rows[lead][0] == "+")
    alone = n < len(starts) and _stands_alone(earlier.source, origin, starts, n)
    return starts[n] if alone else None


def _stands_alone(source: Source, origin: int, starts: Sequence[int], n: int) -> bool:
    """Whether no other place is in the smallest block that holds `origin` and place `n`."""
    block = blocks.smallest_holding(source, origin, starts[n])
    rivals = [starts[k] for k in (n - 1, n + 1) if 0 <= k < len(starts)]
    return block is not None and not any(block[0] <= at < block[1] for at in rivals)


def _marks(landmark: Slot | None, near: int | None = None) -> Sequence[int]:
    """The head line of each place of a landmark, or of just the one nearest above `near`."""
    if landmark is None:
        return ()
    starts = landmark.starts
    if near is not None:
        starts = landmark.between(0, near)[-1:] or starts[:1]
    if len(starts) > guides.MOST_MARKS:
        return ()
    return [blocks.head_among(landmark.source, at, landmark.end(at)) for at in starts]


def _if_all_alike(slot: Slot) -> int | None:
    """The first place, if every place gives the same file."""
    if len(slot.starts) > _MOST_COMPARED:
        return None
    for one, other in pairwise(slot.starts):
        text = slot.source.text[one : slot.end(other)]
        results = set()
        for start in (one, other):
            hunk = requote(slot, start)
            if hunk is None:
                return None
            edits: list[Edit] = edits_of(hunk, start - one)
            results.add(splice(text, edits))
        if len(results) > 1:
            return None
    return slot.starts[0]
