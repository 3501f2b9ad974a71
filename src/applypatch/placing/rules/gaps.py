"""Repairs for a hunk that is really several, each part of which fits by itself."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

from ...values.patch import Hunk
from .. import compare
from ..page import Page
from ..placeholders import is_placeholder
from ..readings import Proposal
from .limits import LONGEST_SKIP, Rows, changes, few, quoted
from .skips import leaves_block

_DOTS = ("...", "\u2026")


def is_dots(line: str) -> bool:
    """`...`, alone or as a comment, or a comment such as `// ... existing code ...`."""
    return line.strip(" \t#/*<!->{}[]()") in _DOTS or is_placeholder(line)


def at_dots(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    """A context line of dots stands for the lines between the parts above and below it."""
    groups = groupby(hunk.rows, lambda row: row[0] == " " and is_dots(row[1:]))
    parts = [list(rows) for dots, rows in groups if not dots]
    if not parts or sum(map(len, parts)) == len(hunk.rows):
        return
    if all(compare.distinctive(quoted(p)) if changes(p) else quoted(p) for p in parts):
        for start in few(_places(page, parts[0])):
            yield from _joined(page, hunk, parts, start)


def between_halves(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    """Two hunks with no `@@` between them. Each fits just once, and changes something."""
    rows = list(hunk.rows)
    if not all(map(page.count, hunk.quoted)):
        return

    def fits_from(cut: int) -> bool:
        rest = quoted(rows[cut:])
        return not rest or bool(page.find(rest))

    # Trying every cut would take quadratic time. A half that fits still does when it is shorter.
    cuts = list(_cuts(rows))
    for cut in cuts[bisect_left(cuts, True, key=fits_from) :]:
        halves = [rows[:cut], rows[cut:]]
        if all(changes(half) and compare.distinctive(quoted(half)) for half in halves):
            first, second = (page.find(quoted(half)) for half in halves)
            if not first:
                return
            if len(first) == len(second) == 1:
                for proposal in _joined(page, hunk, halves, first[0]):
                    yield proposal
                    if proposal.hunk.rows == hunk.rows:  # no gap, so every cut would give this
                        return


def _cuts(rows: Rows) -> Iterator[int]:
    """Where a gap may be: not inside a run of changes, and not beside an insertion."""
    solid = [n for n, row in enumerate(rows) if row.strip()]  # blank context separates nothing
    runs = [list(run) for _, run in groupby(solid, lambda n: rows[n][0] == " ")]
    barred: set[int] = set()
    for above, run, below in zip([[0], *runs], runs, [*runs[1:], [len(rows)]], strict=False):
        if rows[run[0]][0] != " ":
            removes = any(rows[n][0] == "-" and rows[n][1:].strip() for n in run)
            first, last = (run[0], run[-1]) if removes else (above[-1], below[0])
            barred.update(range(first + 1, last + 1))
            if removes:  # one replacement may follow another
                barred -= {n for n in run[1:] if rows[n][0] + rows[n - 1][0] == "-+"}
    return (cut for cut in range(1, len(rows)) if cut not in barred)


def _joined(page: Page, hunk: Hunk, parts: list[Rows], start: int) -> Iterator[Proposal]:
    """The parts from `start` on, with the file's lines between them, if each has one place."""
    mended, line = list(parts[0]), start + len(quoted(parts[0]))
    for part in parts[1:]:
        places = _places(page, part, (line, line + LONGEST_SKIP + len(part)))
        if not places or (len(places) > 1 and any(map(changes, parts[parts.index(part) :]))):
            return
        above = next(row for row in reversed(mended) if row[0] != "+")
        if leaves_block(page, above, " " + quoted(part)[0], line - 1, places[0]):
            return
        mended += [" " + text for text in page.lines(line, places[0] - line)] + part
        line = places[0] + len(quoted(part))
    yield Proposal(hunk._replace(rows=tuple(mended)), (start,))


def _places(page: Page, part: Rows, span: tuple[int, int] | None = None) -> Sequence[int]:
    return page.find(quoted(part), str, span) or page.find(quoted(part), span=span)
