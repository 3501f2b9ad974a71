"""A hunk at its place. A loose match is rewritten to quote the file exactly, and then is one."""

from ..values.edits import Edit
from ..values.patch import Hunk
from . import compare
from .slot import Slot


def requote(slot: Slot, start: int) -> Hunk | None:
    """The hunk in the file's own words; None if its added lines have no certain indentation."""
    if slot.exact or slot.source.text.startswith(slot.block, start):
        return slot.hunk
    from .indentation import reindented

    found = slot.source.lines(start, len(slot.quoted))
    added = reindented(slot.hunk, found)
    return None if added is None else reworded(slot.hunk, found, added)


def reworded(hunk: Hunk, quoted: list[str], added: list[str]) -> Hunk:
    """The same marks, on other lines."""
    old, new = iter(quoted), iter(added)
    rows = [row[0] + next(new if row[0] == "+" else old) for row in hunk.rows]
    return hunk._replace(rows=tuple(rows))


def settle(slot: Slot) -> None:
    """Make the hunk exact at its one place, and name what was ignored."""
    (start,) = slot.starts
    hunk = requote(slot, start)
    if hunk is None:
        message = "the lines differ in indentation by no one rule, so the added lines' is unknown"
        slot.fail("indentation", message, region=(start, slot.end(start)))
    elif hunk is not slot.hunk:
        ignored = compare.LOOSE[compare.level(slot.quoted, hunk.quoted)][0]
        slot.notes.append(f"matched ignoring {ignored}")
        if hunk.marked("+") != slot.hunk.marked("+"):
            slot.notes.append("added lines re-indented to follow the file")
        slot.quote(hunk)


def edits_of(hunk: Hunk, at: int) -> list[Edit]:
    """One edit for each run of changed rows. Context is never rewritten."""
    edits, start = [], at
    new: list[str] = []
    for row in (*hunk.rows, " "):
        mark = row[0]
        if mark == " ":
            if new or start < at:
                edits.append(Edit(start, at, "".join(new)))
                new = []
            start = at = at + len(row)  # the mark stands in for the LF
        elif mark == "+":
            new.append(row[1:] + "\n")
        else:
            at += len(row)
    return edits


def existing_result(slot: Slot) -> int | None:
    """Where an insertion that fits has been made before, so that it would be doubled."""
    result, start = slot.hunk.result, slot.starts[0]
    if len(result) <= len(slot.quoted):
        return None
    block = "\n".join(result) + "\n"
    low = max(start + len(slot.block) - len(block), 0)
    found = slot.source.within(block, low, start + len(block))
    added = set(slot.hunk.marked("+")).difference(slot.hunk.marked("-")) if found else ()
    return found[0] if compare.distinctive(added) else None
