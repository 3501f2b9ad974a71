"""The one placer. All hunks are placed against the original text, in these steps:

search     the exact places, in file order; for nearly every patch that is one each
narrowing  otherwise: looser matches, repairs, guides, order, and the choice among places
fit        each hunk made exact at its place, and its edits
endings    those edits with the file's own line endings
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..values.edits import Edit
from ..values.patch import Dialect, Hunk
from ..values.text import BOM
from . import endings, fit, search
from .slot import Slot
from .source import Source


class Placement(NamedTuple):
    slots: list[Slot]
    edits: list[Edit]
    """Against the original text, for the hunks that have a place."""


def place(
    text: str, hunks: Sequence[Hunk], path: str, dialect: Dialect, strict: bool = False
) -> Placement:
    has_bytes = _has_invisible_bytes(hunks)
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
    found = stated or search.exactly_in_order(source, slots)
    if not (stated or (found and all(map(_needs_no_choice, slots)))):
        from .narrowing import narrow  # most runs never load it

        narrow(slots, found, strict)
    for slot in slots:
        if len(slot.starts) == 1:
            if not slot.exact:
                fit.settle(slot)
            if not (slot.miss or (stated and dialect == "git")):
                _refuse_if_done(slot)
        if strict and slot.starts:
            _enforce_format(slot)
    return slots


def _needs_no_choice(slot: Slot) -> bool:
    return len(slot.starts) == 1 and not slot.hunk.is_landmark


def _place(source: Source, hunks: Sequence[Hunk], dialect: Dialect, strict: bool) -> Placement:
    slots = locate(source, hunks, dialect, strict)
    owned, final_newline = [], None
    for n, slot in enumerate(slots):
        if len(slot.starts) == 1:
            for edit in fit.edits_of(slot.hunk, slot.starts[0]):
                owned.append((edit.start, edit.end, n, edit))
            if slot.hunk.final_newline is not None:
                final_newline = slot.hunk.final_newline
    edits: list[Edit] = []
    last = 0
    for _, _, n, edit in sorted(owned):
        if not edits or edits[-1].end < edit.start:
            edits.append(edit)
        elif _collide(edits[-1], edit, slots[last], slots[n]):
            message = f"it changes the same lines as hunk {min(last, n) + 1}: make them one hunk"
            slots[max(last, n)].fail("overlap", message, (edit.start,))
        else:
            edits[-1] = Edit(edits[-1].start, edit.end, edits[-1].new + edit.new)
        last = n
    return Placement(slots, endings.to_original(source, edits, final_newline))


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


def _has_invisible_bytes(hunks: Sequence[Hunk]) -> bool:
    for hunk in hunks:
        text = "".join(hunk.rows)
        if "\r" in text or BOM in text:
            return True
    return False


def _plain(row: str) -> str:
    return row[0] + row[1:].removeprefix(BOM).removesuffix("\r")
