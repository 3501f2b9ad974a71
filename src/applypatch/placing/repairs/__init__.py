"""Harmless slips in a hunk's context, mended only when the hunk fits nowhere as written.

Each repair yields every reading that it can justify, and none touches a removed line. The fourth
repair, of hunks that are out of order, is in `order`.
"""

from collections.abc import Iterator

from ...values.patch import Hunk
from .. import compare
from ..compare import fold
from ..fit import edits_of, reworded
from ..slot import Slot
from ..source import Source
from .blanks import blank_lines
from .misquote import misquoted_line
from .reading import MOST_TRIES, Reading, Rows, Unpinned
from .skips import skipped_lines

_LONGEST_HUNK = 1000  # rows
_REPAIRS = (  # the slightest slip first
    ("blank context lines differ from the file's", blank_lines),
    ("the context skips lines of the file", skipped_lines),
    ("one context line is misquoted", misquoted_line),
)


def repair(slot: Slot) -> bool:
    """Mend the hunk by the first repair that finds a reading, if it finds just one."""
    source, rows = slot.source, list(slot.hunk.rows)
    removed_exist = all(fold(line) in source.index for line in slot.hunk.marked("-"))
    if not removed_exist or not compare.distinctive(slot.quoted) or len(rows) > _LONGEST_HUNK:
        return False
    if _has_gone_stale(source, rows):
        return False
    for name, rule in _REPAIRS:
        try:
            readings = _distinct(slot, rule(source, rows))
        except Unpinned:
            return False
        if len(readings) == 1:
            start, hunk = readings[0]
            slot.quote(hunk)
            slot.starts, slot.exact = (start,), False
            slot.notes.append(name)
        if readings:
            return len(readings) == 1
    return False


def _has_gone_stale(source: Source, rows: Rows) -> bool:
    """Whether the hunk fits somewhere as written, but for one removed line that has changed."""
    quoted = [row for row in rows if row[0] != "+"]
    wanted, keys = [fold(row[1:]) for row in quoted], source.index.keys
    removed = [k for k, row in enumerate(quoted) if row[0] == "-" and wanted[k]]
    return any(
        compare.resembles(wanted[k], keys[line])
        for k in removed[:20]
        for line in source.index.find_but_for(wanted, k)[:MOST_TRIES]
    )


def _distinct(slot: Slot, readings: Iterator[Reading]) -> list[tuple[int, Hunk]]:
    """One position and mended hunk for each different set of edits."""
    source, by_edits = slot.source, {}
    for line, rows in readings:
        start, hunk = source.index.starts[line], slot.hunk._replace(rows=tuple(rows))
        size = len(hunk.quoted)
        if not (hunk.at_end and source.text[source.after(start, size) :].strip()):
            real = reworded(hunk, source.lines(start, size), hunk.marked("+"))
            by_edits[tuple(edits_of(real, start))] = start, hunk
    return list(by_edits.values())
