"""From every place that fits to the one that was meant: search, guides, order, choice."""

from itertools import pairwise

from . import choice, compare, guides, order, search
from .slot import Slot


def narrow(slots: list[Slot], searched: bool, strict: bool) -> None:
    """Leave each hunk with its place or its miss. If `searched`, each has its places in order."""
    ordered = True
    if not searched:
        for slot in slots:
            _search(slot, len(slots) == 1, strict)
        found = [slot for slot in slots if slot.starts]
        ordered = order.narrow(found)
        if not ordered:
            order.narrow_unordered(found)
    choice.choose(slots, ordered, strict)
    _place_by_number(slots)
    if not ordered:
        _name_disorder(slots, strict)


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
    if not slot.starts and (strict or not (_quotes_the_end(slot) or repair(slot))):
        slot.fail("no_match", "the quoted lines are not in the file")
    return None


def _quotes_the_end(slot: Slot) -> bool:
    """Editors show an empty line after a file's last newline, and models quote it."""
    source, rows, block = slot.source, slot.hunk.rows, slot.block[:-1]
    last = max(n for n, row in enumerate(rows) if row[0] != "+")
    ending = "\n" + source.text[-len(block) - 1 :]
    if rows[last] != " " or not block.strip() or not ending.endswith("\n" + block):
        return False
    becomes_real = ("+",) if rows[last + 1 :] else ()
    slot.quote(slot.hunk._replace(rows=(*rows[:last], *becomes_real, *rows[last + 1 :])))
    slot.starts = (len(source.text) - len(block),)
    slot.notes.append("the last blank line that it quotes is the end of the file")
    return True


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
