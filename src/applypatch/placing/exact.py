"""The placer's first step, and for nearly every patch its last: search for the text as written.

Each search gives the position of every hunk, or None if anything is left to choose or to judge.
"""

from collections.abc import Sequence

from ..values.edits import Edit
from ..values.patch import Hunk
from .source import Source


def block_of(lines: list[str]) -> str:
    return "\n".join(lines) + "\n" if lines else ""


def at_stated_lines(source: Source, hunks: Sequence[Hunk], by_git: bool) -> list[int] | None:
    """Each hunk fits at its own line number."""
    starts, floor = [], 0
    for hunk in hunks:
        # Only git is trusted to write `@@` text that agrees with the number before it.
        if hunk.line is None or hunk.anchors or (hunk.heading and not by_git):
            return None
        start, block = source.position(hunk.line), block_of(hunk.quoted)
        if start is None or start < floor or not source.text.startswith(block, start):
            return None
        floor = start + len(block)
        if (hunk.at_end and floor < len(source.text)) or not (block or by_git):
            return None
        starts.append(start)
    return starts


def in_order(source: Source, hunks: Sequence[Hunk]) -> list[int] | None:
    """File order leaves each hunk one place. It takes two passes over the text.

    The first gives each hunk its earliest place. The second looks for another, as far as the
    next hunk's place.
    """
    starts, blocks, floor = [], [], 0
    for hunk in hunks:
        block = block_of(hunk.quoted)
        if not block or hunk.anchors or hunk.at_end or hunk.is_landmark:
            return None
        start = source.find(block, floor)
        if start < 0:
            return None
        starts.append(start)
        blocks.append(block)
        floor = start + len(block)
    limit = len(source.text)
    for start in reversed(starts):
        if source.find(blocks.pop(), start + 1, limit) >= 0:
            return None
        limit = start
    return starts


def edits_of(hunk: Hunk, at: int) -> list[Edit]:
    """One edit for each run of changes, for a hunk that quotes the text at `at` exactly."""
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
