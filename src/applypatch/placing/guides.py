"""Anchors and landmarks: the lines that a patch names to say where a hunk goes."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import islice

from . import blocks, compare, search
from .index import Index
from .slot import Slot
from .source import Source

MOST_MARKS = 200  # a line that stands more often than this names no block
_MOST_LINES_COMPARED = 2000


def follow_anchors(slot: Slot) -> None:
    """Keep the places that the hunk's `@@ text` lines allow."""
    source = slot.source
    for anchor in slot.hunk.anchors:
        named = lines_named(source, anchor)
        if slot.marks:
            named = _under(source, slot.marks, [at for at in named if at not in slot.marks[:1]])
        if not named:
            where = "under the anchor before it" if slot.marks else "in the file"
            message = f"no line {where} is, or alone starts with, the anchor `{anchor[:160]}`"
            slot.quoted = [anchor]
            return slot.fail("anchor_not_found", message)
        slot.marks = named
    if not slot.quoted:
        if not slot.hunk.at_end:
            slot.starts = [source.after(at) for at in slot.marks]
        return None
    everywhere = slot.starts
    slot.starts = _quoting_anchor(slot) or _under(source, slot.marks, slot.starts)
    if not slot.starts and slot.exact and not slot.notes:
        search.loosely(slot)
        slot.starts = _quoting_anchor(slot) or _under(source, slot.marks, slot.starts)
    if not slot.starts:
        _elsewhere(slot, slot.marks[0], everywhere[0])
    return None


def lines_named(source: Source, anchor: str) -> Sequence[int]:
    """The lines that are `anchor`, or else the one line that starts with it."""
    text = anchor.strip()
    whole = (() if source.wants_index else source.reading(text)) or source.loose([text])
    if whole:
        indented = [at for at in whole if source.line(at).rstrip() == anchor]
        return indented if indented and anchor != text else whole
    return lines_begun(source, text)


def lines_begun(source: Source, text: str) -> list[int]:
    """The one line that starts with `text`, at a word's end: `def run` is not `def run_all`."""
    prefix = compare.fold(text)
    joints = (
        (key, key[len(prefix) - 1 : len(prefix) + 1]) for key in source.index.beginning(prefix)
    )
    keys = list(islice((key for key, joint in joints if not f"_{joint}".isidentifier()), 2))
    begun = source.loose(keys) if len(keys) == 1 else ()
    return list(begun) if len(begun) == 1 else []


def owners(source: Source, marks: Sequence[int], starts: Sequence[int]) -> list[int]:
    """The marks whose own block holds one of the places."""
    found = []
    for mark in marks if len(marks) <= MOST_MARKS else ():
        block, n = blocks.own_block(source, mark), bisect_right(starts, mark - 1)
        if block and n < len(starts) and starts[n] < block[1]:
            found.append(mark)
    return found


def check_own_block(slot: Slot, marks: Sequence[int]) -> None:
    """Refuse a place outside a guide's block when the hunk was meant for that block."""
    source, (start,) = slot.source, slot.starts
    mark = marks[max(bisect_right(marks, slot.end(start) - 1) - 1, 0)]
    if not slot.quoted or start <= mark < slot.end(start):
        return
    above = start < mark
    if above and not compare.distinctive(slot.hunk.marked(" ")):
        _elsewhere(slot, mark, start)
        return
    block = blocks.own_block(source, mark)
    if not block or block[0] <= start < block[1] or _names_its_own_block(slot, mark):
        return
    own = Index(source.text[mark : min(block[1], source.after(mark, _MOST_LINES_COMPARED))])
    result = [compare.fold(line) for line in slot.hunk.result]
    if compare.distinctive(result) and (found := own.find(result)):
        done = mark + own.starts[found[0]]
        slot.fail("already_applied", "the change is already in the block that it names", (done,))
    elif _holds_near_miss(slot, set(own.keys)):
        _elsewhere(slot, mark, start)


def _under(source: Source, marks: Sequence[int], starts: Sequence[int]) -> Sequence[int]:
    """The places inside the blocks that `marks` open or, if there is none, merely below them."""
    starts = starts[bisect_right(starts, marks[0] - 1) :] if marks[0] else starts
    if len(marks) > MOST_MARKS:
        return starts
    heads = [mark for mark in marks if blocks.opens_block(source, mark)]
    inside: set[int] = set()
    for head in heads:
        end = blocks.end_of(source, head)
        inside.update(starts[bisect_right(starts, head - 1) : bisect_right(starts, end - 1)])
    if inside and len(heads) == len(marks):
        return sorted(inside)
    if len(heads) < len(marks):
        return starts
    return [
        at
        for at in starts[:MOST_MARKS]
        if not blocks.is_in_sibling(source, heads[bisect_right(heads, at) - 1], at)
    ] + list(starts[MOST_MARKS:])


def _quoting_anchor(slot: Slot) -> list[int]:
    """The places at which the hunk's own context holds the line that its anchor names."""
    anchor, marks = compare.fold(slot.source.line(slot.marks[0])), set(slot.marks)
    lead = next((n for n, line in enumerate(slot.quoted) if compare.fold(line) == anchor), None)
    if lead is None:
        return []
    return [at for at in slot.starts if slot.source.after(at, lead) in marks]


def _names_its_own_block(slot: Slot, mark: int) -> bool:
    """Whether the hunk starts by quoting the head of a block as far out as the guide's."""
    source = slot.source
    first = blocks.first_text(source, slot.starts[0])
    depth, guide_depth = (len(compare.indent_of(source.line(at))) for at in (first, mark))
    return depth <= guide_depth and all(blocks.opens_block(source, at) for at in (first, mark))


def _holds_near_miss(slot: Slot, keys: set[str]) -> bool:
    """Whether the block has the hunk's lines, but for one that changed or a few that are close."""
    quoted = compare.distinctive(slot.quoted)
    missing = [line for line in quoted if line not in keys]
    if len(missing) == 1 and len(quoted) >= 3:
        return True
    if not quoted or len(missing) > min(max(2, len(quoted) // 3), 8):
        return False
    return all(any(compare.resembles(line, key) for key in keys) for line in missing)


def _elsewhere(slot: Slot, mark: int, start: int) -> None:
    source = slot.source
    named = source.line(mark).strip()[:120]
    message = (
        f"the lines are not under `{named}` (line {source.number(mark)}) as quoted, only at line "
        f"{source.number(start)}: quote them as they are there, or name the right block"
    )
    slot.fail("wrong_block", message, region=blocks.own_block(source, mark))
