"""Finding the places that fit each hunk."""

from . import compare
from .slot import Slot
from .source import Source


def at_stated_lines(source: Source, slots: list[Slot]) -> bool:
    """Settle every hunk, if each fits exactly at its own line number."""
    starts, floor = [], 0
    for slot in slots:
        start = None if slot.hunk.line is None else source.position(slot.hunk.line)
        if start is None or start < floor or not source.text.startswith(slot.block, start):
            return False
        floor = start + len(slot.block)
        if slot.hunk.anchors or (slot.hunk.at_end and floor < len(source.text)):
            return False
        starts.append(start)
    for slot, start in zip(slots, starts, strict=True):
        slot.starts = (start,)
    return True


def exactly_in_order(source: Source, slots: list[Slot]) -> bool:
    """Find the exact places that file order allows, in two passes over the text.

    Nearly every patch ends its search here. The first pass gives each hunk its earliest place;
    the second looks for more places only as far as the next hunk's last one.
    """
    firsts, floor = [], 0
    for slot in slots:
        if not slot.block or slot.hunk.anchors or slot.hunk.at_end:
            return False
        start = source.first(slot.block, floor)
        if start < 0:
            return False
        firsts.append(start)
        floor = start + len(slot.block)
    limit, spare = len(source.text), len(source.text)
    for slot in reversed(slots):
        first = firsts.pop()
        slot.starts = [first, *source.within(slot.block, first + 1, limit)]
        limit = slot.starts[-1]
        spare -= limit - first
        if spare < 0:  # a repetitive file: its hunks had better share their searches
            return False
    return True


def everywhere(slot: Slot) -> None:
    """Find the places that fit under the strictest comparison that finds any."""
    source = slot.source
    slot.starts = source.exact(slot.quoted)
    if not _keep_at_end(slot):
        loosely(slot)
        ranked = [(compare.level(slot.quoted, _found(slot, at)), at) for at in slot.starts[:5000]]
        best = min(ranked)[0] if ranked and len(ranked) == len(slot.starts) else None
        if best is not None:
            slot.starts = [at for level, at in ranked if level == best]


def loosely(slot: Slot) -> None:
    slot.starts, slot.exact = slot.source.loose(slot.quoted), False
    _keep_at_end(slot)


def _found(slot: Slot, start: int) -> list[str]:
    return slot.source.lines(start, len(slot.quoted))


def _keep_at_end(slot: Slot) -> bool:
    """Apply `*** End of File`, and say whether any place is left."""
    if slot.hunk.at_end and slot.starts:
        last = slot.starts[-1]
        slot.starts = () if slot.source.text[slot.end(last) :].strip() else (last,)
    return bool(slot.starts)
