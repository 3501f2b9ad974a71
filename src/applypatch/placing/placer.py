"""The one placer. All hunks are placed against the original text, in these steps:

search    the places that fit each hunk, repairing it if none does
guides    those that its anchors allow
order     those that file order allows
choice    the one that a line number or the same-block rule selects
fit       the hunk made exact there, and its edits
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..edits import Edit
from ..patch import Dialect, Hunk
from ..text import BOM
from . import choice, compare, endings, fit, guides, order, search
from .slot import Slot
from .source import Source


class Placement(NamedTuple):
    slots: list[Slot]
    edits: list[Edit]
    """Against the original text, for the hunks that have a place."""

    @property
    def failed(self) -> list[int]:
        return [n for n, slot in enumerate(self.slots) if slot.miss]


def place(
    text: str, hunks: Sequence[Hunk], path: str, dialect: Dialect, strict: bool = False
) -> Placement:
    has_bytes = any(map(_has_invisible_bytes, hunks))
    if dialect != "markers" and (has_bytes or (dialect == "git" and "\r" in text)):
        # A diff tool means every CR and byte order mark that it writes, if they all fit.
        placement = _place(Source(text, path, literal=True), hunks, dialect, strict)
        if not any(slot.miss or slot.notes for slot in placement.slots):
            return placement
    if has_bytes:
        hunks = [hunk._replace(rows=tuple(map(_plain, hunk.rows))) for hunk in hunks]
    return _place(Source(text, path), hunks, dialect, strict)


def locate(source: Source, hunks: Sequence[Hunk], dialect: Dialect, strict: bool) -> list[Slot]:
    """Give each hunk its place or its miss."""
    slots = [Slot(source, hunk) for hunk in hunks]
    stated = hunks[0].line is not None and search.at_stated_lines(source, slots)
    ordered = stated or search.exactly_in_order(source, slots)
    if not ordered:
        for slot in slots:
            _search(slot, len(slots) == 1, strict)
        found = [slot for slot in slots if slot.starts]
        ordered = order.narrow(found)
        if not ordered:
            order.narrow_unordered(found)
    if not stated:
        choice.choose(slots, ordered, strict)
        _place_by_number(slots)
    if not ordered:
        _name_disorder(slots, strict)
    for slot in slots:
        if len(slot.starts) == 1:
            if not slot.exact:
                fit.settle(slot)
            if not (slot.miss or (stated and dialect == "git")):
                _refuse_if_done(slot)
        if strict and slot.starts:
            _enforce_format(slot)
    return slots


def _place(source: Source, hunks: Sequence[Hunk], dialect: Dialect, strict: bool) -> Placement:
    slots = locate(source, hunks, dialect, strict)
    owned = [
        (edit, n)
        for n, slot in enumerate(slots)
        if len(slot.starts) == 1
        for edit in fit.edits_of(slot.hunk, slot.starts[0])
    ]
    owned.sort(key=lambda pair: pair[0][:2])
    edits: list[Edit] = []
    last = 0
    for edit, n in owned:
        if not edits or edits[-1].end < edit.start:
            edits.append(edit)
        elif _collide(edits[-1], edit, slots[last], slots[n]):
            message = f"it changes the same lines as hunk {min(last, n) + 1}: make them one hunk"
            slots[max(last, n)].fail("overlap", message, (edit.start,))
        else:
            edits[-1] = Edit(edits[-1].start, edit.end, edits[-1].new + edit.new)
        last = n
    final_newline = None
    for slot in slots:
        if slot.starts and slot.hunk.final_newline is not None:
            final_newline = slot.hunk.final_newline
    return Placement(slots, endings.to_original(source, edits, final_newline))


def _search(slot: Slot, alone: bool, strict: bool) -> None:
    hunk, slot.starts = slot.hunk, ()
    if slot.quoted:
        search.everywhere(slot)
        if not slot.starts:
            _rescue(slot, strict)
    elif hunk.at_end or (alone and hunk.line is None and not hunk.anchors):
        slot.starts = (len(slot.source.text),)
    elif hunk.line is None and not hunk.anchors:
        message = (
            "added lines with no context have no certain place: quote the line above them, "
            "or end the hunk with *** End of File to append them"
        )
        slot.fail("no_context", message)
    if hunk.anchors and not slot.miss:
        guides.follow_anchors(slot)


def _rescue(slot: Slot, strict: bool) -> None:
    """The hunk fits nowhere as written."""
    from .repairs import repair

    source, hunk = slot.source, slot.hunk
    if hunk.at_end and (elsewhere := source.loose(slot.quoted)):
        message = "the lines are in the file but do not end it, as the hunk says that they do"
        return slot.fail("no_match", message, region=(elsewhere[-1], slot.end(elsewhere[-1])))
    done = source.loose(hunk.result) if compare.distinctive(hunk.result) else []
    # Context alone shows a deletion only if it stands on both sides.
    if done and (hunk.marked("+") or hunk.rows[0][0] == hunk.rows[-1][0] == " "):
        return slot.fail("already_applied", "the change seems to be there already", done[:1])
    if not strict and hunk.is_landmark and len(slot.quoted) == 1 and slot.quoted[0].strip():
        for start in guides.lines_begun(source, slot.quoted[0].strip()):
            slot.quote(hunk._replace(rows=(" " + source.line(start),)))
            slot.starts, slot.notes = (start,), ["the landmark is only the start of its line"]
    if not slot.starts and (strict or not repair(slot)):
        slot.fail("no_match", "the quoted lines are not in the file")
    return None


def _place_by_number(slots: list[Slot]) -> None:
    """Added lines alone go at their line number, once their neighbours have shown the offset."""
    for n, slot in enumerate(slots):
        if not slot.starts and not slot.miss:
            slot.starts = choice.stated_start(slots, n)
            if len(slot.starts) != 1:
                message = f"line {slot.hunk.line} is no certain place: quote the line above it"
                slot.fail("no_context", message)


def _name_disorder(slots: list[Slot], strict: bool) -> None:
    settled = [slot for slot in slots if len(slot.starts) == 1]
    for above, slot in pairwise(settled):
        if not above.starts or slot.starts[0] >= above.end(above.starts[0]):
            continue
        shares = slot.end(slot.starts[0]) > above.starts[0]
        fault = "shares lines with the hunk before it" if shares else "is out of file order"
        if strict:
            slot.fail("strict", f"the hunk {fault}", slot.starts)
        elif slot.marks or slot.hunk.is_landmark or compare.distinctive(slot.quoted):
            slot.notes.append(f"the hunk {fault}")
        else:
            slot.fail("no_context", f"the hunk {fault}, and needs more context", slot.starts)


def _refuse_if_done(slot: Slot) -> None:
    if (done := fit.existing_result(slot)) is not None:
        slot.fail("already_applied", "the added lines are already at that place", (done,))


def _enforce_format(slot: Slot) -> None:
    source, start, stated = slot.source, slot.starts[0], slot.hunk.line
    if len(slot.starts) > 1:
        slot.fail("ambiguous", f"the lines fit {len(slot.starts)} places", slot.starts)
    elif not slot.hunk.marked(" ") and len(slot.block) < len(source.text):
        slot.fail("strict", "strict mode needs a context line in each hunk", slot.starts)
    elif stated is not None and source.number(start) != stated:
        message = f"the hunk says line {stated}, but fits at line {source.number(start)}"
        slot.fail("strict", message, slot.starts)


def _collide(first: Edit, second: Edit, one: Slot, other: Slot) -> bool:
    """Edits that touch can both be made, unless they insert at one point in no known order."""
    if second.start < first.end:
        return True
    if first.start < first.end or second.start < second.end or not (one.starts and other.starts):
        return False
    return one.end(one.starts[0]) > other.starts[0]


def _has_invisible_bytes(hunk: Hunk) -> bool:
    text = "".join(hunk.rows)
    return "\r" in text or BOM in text


def _plain(row: str) -> str:
    return row[0] + row[1:].removeprefix(BOM).removesuffix("\r")
