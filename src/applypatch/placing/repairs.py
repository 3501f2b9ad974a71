"""Harmless slips in a hunk's context, mended only when the hunk fits nowhere as written.

A repair yields every reading that it can justify: a line of the file, and the hunk's rows with
the context put right. No repair touches a removed line. The fourth repair, of hunks that are out
of order, is in `order`.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from ..patch import Hunk
from . import blocks, compare
from .compare import fold
from .fit import edits_of
from .slot import Slot
from .source import Source

Rows = list[str]
Reading = tuple[int, Rows]

_LONGEST_SKIP = 1000  # lines
_MOST_TRIES = 300  # starting lines that one repair will look at
_LONGEST_HUNK = 1000  # rows


class Unpinned(Exception):
    """Too many places could fit for any one of them to be certain."""


def repair(slot: Slot) -> bool:
    """Mend the hunk by the first repair that finds a reading, if it finds just one."""
    source, rows = slot.source, list(slot.hunk.rows)
    removed_exist = all(fold(line) in source.index for line in slot.hunk.marked("-"))
    if not removed_exist or not compare.distinctive(slot.quoted) or len(rows) > _LONGEST_HUNK:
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


def _distinct(slot: Slot, readings: Iterator[Reading]) -> list[tuple[int, Hunk]]:
    """One position and mended hunk for each different set of edits."""
    source, by_edits = slot.source, {}
    for line, rows in readings:
        start, hunk = source.index.starts[line], slot.hunk._replace(rows=tuple(rows))
        size = len(hunk.quoted)
        if not (hunk.at_end and source.text[source.after(start, size) :].strip()):
            found = iter(source.lines(start, size))
            real = tuple(row if row[0] == "+" else row[0] + next(found) for row in rows)
            by_edits[tuple(edits_of(hunk._replace(rows=real), start))] = start, hunk
    return list(by_edits.values())


def blank_lines(source: Source, rows: Rows) -> Iterator[Reading]:
    """The context has more blank lines than the file, or fewer."""
    keys = source.index.keys
    solid = [n for n, row in enumerate(rows) if row[0] != "+" and row[1:].strip()]
    wanted = [fold(rows[n][1:]) for n in solid]
    rarest = min(range(len(solid)), key=lambda k: _span(source, wanted[k]))
    for line in _few(source.index.find([wanted[rarest]])):
        above = _solid_lines(keys, range(line - 1, -1, -1), rarest)
        lines = above[::-1] + _solid_lines(keys, range(line, len(keys)), len(solid) - rarest)
        if [keys[n] for n in lines] == wanted:
            yield from _reblanked(keys, rows, solid, lines)


def _reblanked(
    keys: list[str], rows: Rows, solid: list[int], lines: list[int]
) -> Iterator[Reading]:
    first = next(iter(_solid_lines(keys, range(lines[0] - 1, -1, -1), 1)), -1)
    last = next(iter(_solid_lines(keys, range(lines[-1] + 1, len(keys)), 1)), len(keys))
    row_bounds, line_bounds = [-1, *solid, len(rows)], [first, *lines, last]
    mended: Rows = []
    start = lines[0]
    for k in range(len(solid) + 1):
        gap = rows[row_bounds[k] + 1 : row_bounds[k + 1]]
        blanks = line_bounds[k + 1] - line_bounds[k] - 1
        if k in (0, len(solid)):  # at its edges a hunk need not quote every blank line
            blanks = min(blanks, sum(row[0] != "+" for row in gap))
        start -= 0 if k else blanks
        above = rows[solid[k - 1]] if k else " "
        below = rows[solid[k]] if k < len(solid) else ""
        mended += [*_gap(above, gap, below, blanks), below]
    yield start, mended[:-1]


def _gap(above: str, gap: Rows, below: str, blanks: int) -> Rows:
    """The rows between two solid lines, made to quote `blanks` blank lines."""
    if sum(row[0] != "+" for row in gap) == blanks:
        return gap
    # Changes that touch a removed line stay with it. Any others could go either side of a blank.
    context = [n for n, row in enumerate(gap) if row[0] == " "]
    if not context and above[0] == below[:1] == "-":
        raise Unpinned
    head = (context[0] if context else len(gap)) if above[0] == "-" else 0
    tail = (context[-1] + 1 if context else 0) if below[:1] == "-" else len(gap)
    free = [row for row in gap[head:tail] if row[0] != " "]
    blanks -= sum(row[0] == "-" for row in gap)
    if blanks < 0 or (free and blanks):
        raise Unpinned
    return gap[:head] + free + [" "] * blanks + gap[tail:]


def skipped_lines(source: Source, rows: Rows) -> Iterator[Reading]:
    """The context leaves out lines of the file, away from any change."""
    pieces = _pieces(rows)
    keys = [[fold(row[1:]) for row in piece if row[0] != "+"] for piece in pieces]
    if len(pieces) < 2 or not all(key in source.index for piece in keys for key in piece):
        return
    core = next((k for k, piece in enumerate(pieces) if _changes(piece)), len(pieces) - 1)
    reach = _LONGEST_SKIP + len(rows)
    starts = set()
    for line in _few(source.index.find(keys[core])):
        starts.update(
            source.index.find(keys[0], line - reach if core else line, line + len(keys[core]))
        )
    for start in _few(sorted(starts)):
        if mended := _read_on(source, pieces, keys, start):
            yield start, mended


def _pieces(rows: Rows) -> list[Rows]:
    """Cut the hunk wherever lines may have been skipped: never between a change and its context."""
    joined = [False] * len(rows)  # whether row n holds on to the row above it
    for order in (range(len(rows)), range(len(rows) - 1, -1, -1)):
        holding = False
        for n in order:
            if holding:
                joined[n + (order.step < 0)] = True
            holding = rows[n][0] != " " or (holding and not rows[n].strip())
    pieces: list[Rows] = []
    for row, holds in zip(rows, joined, strict=True):
        if holds:
            pieces[-1].append(row)
        else:
            pieces.append([row])
    return pieces


def _read_on(source: Source, pieces: list[Rows], keys: list[list[str]], line: int) -> Rows | None:
    """Read down from `line`, taking each piece where its first line next stands."""
    index = source.index
    mended: Rows = []
    runs = [(line, Rows())]  # the stretches that match without a break
    for piece, wanted in zip(pieces, keys, strict=True):
        lead = next((n for n, key in enumerate(wanted) if key), 0)
        row = [row for row in piece if row[0] != "+"][lead]
        ahead = _next_line(source, row[1:], line + lead) if mended else line + lead
        if ahead is None:
            return None
        if ahead > line + lead:
            if _leaves_block(source, mended, row, line, ahead):
                return None
            skipped = source.lines(index.starts[line], ahead - lead - line)
            mended += [" " + text for text in skipped]
            line += len(skipped)
            runs.append((line, []))
        if index.keys[line : line + len(wanted)] != wanted:
            return None
        mended += piece
        runs[-1][1].extend(piece)
        line += len(wanted)
    for start, run in runs:
        quoted = [fold(row[1:]) for row in run if row[0] != "+"]
        if _changes(run):
            if not compare.distinctive(quoted):
                return None
            if index.find(quoted, runs[0][0], start + len(quoted) + _LONGEST_SKIP) != [start]:
                raise Unpinned
    return mended


def _next_line(source: Source, quoted: str, line: int) -> int | None:
    """Where `quoted` next stands. A bracket at another depth closes something else."""
    index, key = source.index, fold(quoted)
    for n in range(line, min(line + _LONGEST_SKIP, len(index.keys))):
        if index.keys[n] == key and (
            compare.is_distinctive(key) or source.line(index.starts[n]).rstrip() == quoted.rstrip()
        ):
            return n
    return None


def _leaves_block(source: Source, above: Rows, below: str, line: int, found: int) -> bool:
    """Whether the hunk shows `below` inside a block that it is not inside in the file."""
    if len(compare.indent_of(below[1:])) <= len(compare.indent_of(above[-1][1:])):
        return False
    head, starts = source.index.starts[line - 1], source.index.starts
    return blocks.opens_block(source, head) and starts[found] >= blocks.end_of(source, head)


def misquoted_line(source: Source, rows: Rows) -> Iterator[Reading]:
    """One context line is nearly right, and the rest pins the place without it."""
    index = source.index
    quoted = [n for n, row in enumerate(rows) if row[0] != "+"]
    wanted = [fold(rows[n][1:]) for n in quoted]
    # A line that stands anywhere in the file may be quoted rightly, and mean another place.
    absent = [k for k, key in enumerate(wanted) if key not in index]
    if len(absent) != 1 or rows[quoted[absent[0]]][0] != " ":
        return
    (k,) = absent
    above, below = wanted[:k], wanted[k + 1 :]
    pins = compare.distinctive(above + below)
    if len(pins) < 2 and sum(map(len, pins)) < 16:
        return
    lines = {n + k for n in index.find(above)} if above else set(range(len(index.keys)))
    lines &= {n - 1 for n in index.find(below)} if below else set(range(len(index.keys)))
    if len(lines) == 1 and _is_slip(wanted[k], index.keys[line := lines.pop()]):
        row = rows[quoted[k]]
        real = source.line(index.starts[line]).lstrip()
        mended = [
            *rows[: quoted[k]],
            f" {compare.indent_of(row[1:])}{real}",
            *rows[quoted[k] + 1 :],
        ]
        yield line - k, mended


def _is_slip(quoted: str, real: str) -> bool:
    # The added lines would share a slip in backslashes or in a list's dash.
    if quoted.count("\\") != real.count("\\") or quoted.lstrip("-+ ") == real.lstrip("-+ "):
        return False
    return compare.resembles(quoted, real) or (len(quoted) >= 12 and quoted in real)


def _changes(rows: Rows) -> bool:
    return any(row[0] != " " for row in rows)


def _solid_lines(keys: list[str], lines: range, count: int) -> list[int]:
    return list(islice((n for n in lines if keys[n]), count))


def _span(source: Source, key: str) -> int:
    first, last = source.index.window([key])
    return last - first


def _few(lines: list[int]) -> list[int]:
    if len(lines) > _MOST_TRIES:
        raise Unpinned
    return lines


_REPAIRS: tuple[tuple[str, Callable[[Source, Rows], Iterator[Reading]]], ...] = (
    ("blank context lines differ from the file's", blank_lines),
    ("the context skips lines of the file", skipped_lines),
    ("one context line is misquoted", misquoted_line),
)
