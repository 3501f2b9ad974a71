"""Repair: the context has more blank lines than the file, or fewer."""

from collections.abc import Iterator
from itertools import islice

from ..compare import fold
from ..source import Source
from .reading import Reading, Rows, Unpinned, few


def blank_lines(source: Source, rows: Rows) -> Iterator[Reading]:
    keys = source.index.keys
    solid = [n for n, row in enumerate(rows) if row[0] != "+" and row[1:].strip()]
    wanted = [fold(rows[n][1:]) for n in solid]
    rarest = min(range(len(solid)), key=lambda k: _span(source, wanted[k]))
    for line in few(source.index.find([wanted[rarest]])):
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


def _solid_lines(keys: list[str], lines: range, count: int) -> list[int]:
    return list(islice((n for n in lines if keys[n]), count))


def _span(source: Source, key: str) -> int:
    first, last = source.index.window([key])
    return last - first
