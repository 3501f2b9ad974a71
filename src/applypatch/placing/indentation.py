"""Indenting the added lines of a hunk whose quoted lines stand at another depth in the file.

There are two readings: as written, and moved as the quoted lines would have to move. Each run of
changes is judged by the lines next to it, and takes a reading only if it fits better.
"""

from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise

from . import blocks
from .compare import depth_of, indent_of
from .page import Page
from .runs import Pair, Run, solid
from .shifts import moves, restyles

_WHOLE_HUNK = 5  # when this many lines are off alike, it is the whole hunk that is off
_NEARBY = 60  # lines that show how the file is indented


class Fit(IntEnum):
    BROKEN = 0
    """It mixes tabs with spaces, or changes another line's block."""
    POSSIBLE = 1
    LINED_UP = 2


def indented(page: Page, run: Run, pairs: list[Pair]) -> list[str] | None:
    """The run's added lines as they should stand; None if that takes a guess."""
    pairs = [pair for pair in pairs if pair.real.strip()]
    if not solid(run.added) or all(pair.is_level for pair in pairs):
        return run.added
    step = _step(page, run.line_below)
    if all(pair.is_level for pair in run.neighbours):
        # Far lines that are off matter only if they show another style, such as spaces for tabs.
        styled = restyles(pairs, run.added, step)
        return run.added if not styled else styled[0] if len(styled) == 1 else None
    evidence = (pairs, run.neighbours, run.removed)
    moved = next(filter(None, (moves(lines, run.added, step) for lines in evidence)), [])
    if len(moved) > 1:
        return None
    as_written = _fit(page, run, run.added, step)
    if not moved or moved[0] == run.added:
        return run.added if as_written == Fit.LINED_UP else None
    as_moved = _fit(page, run, moved[0], step)
    if len(pairs) >= _WHOLE_HUNK and not any(pair.is_level for pair in pairs) and as_moved:
        return moved[0] if as_moved >= as_written else None
    if as_written == as_moved:
        is_restyled = as_moved and solid(run.added)[0] == solid(moved[0])[0]
        return moved[0] if is_restyled and restyles(pairs, run.added, step) else None
    if as_written > as_moved:
        return run.added if as_written == Fit.LINED_UP else None
    return moved[0]


def keeps_blocks(page: Page, run: Run, added: list[str]) -> bool:
    """Whether the line below the run stays in its block, or leaves it as the hunk shows."""
    below, lines = page.line(run.line_below), solid(added)
    if _shows_the_result(run, added):
        return True
    depth = depth_of(below) + blocks.is_closer(below)
    old = [pair.real for pair in run.removed]
    if lines and _lacks_body(run, lines[-1], depth):
        return bool(old) and blocks.looks_open(old[-1]) and depth_of(old[-1]) >= depth
    return _heads(old, depth) == _heads(lines, depth)


def _lacks_body(run: Run, last: str, depth: int) -> bool:
    """Whether the last added line opens a block, and the line below it is left outside."""
    is_shown_outside = run.below and Pair(run.below.quoted, solid(run.added)[-1]).is_level
    return blocks.looks_open(last) and depth <= depth_of(last) and not is_shown_outside


def _shows_the_result(run: Run, added: list[str]) -> bool:
    """Whether the hunk shows what the run replaces or parts, in the shape that the file has."""
    if all(pair.is_level for pair in run.neighbours):
        return True
    if not (run.removed or (run.above and run.below)):
        return False
    pairs = [*run.neighbours, *map(Pair, solid(run.added), solid(added))]
    depths = sorted({(depth_of(pair.quoted), depth_of(pair.real)) for pair in pairs})
    return all(a < c and b < d for (a, b), (c, d) in pairwise(depths))


def _heads(lines: list[str], depth: int) -> list[int]:
    """The depths of those of `lines` that a line after them, at `depth`, would be inside."""
    heads = []
    for line in reversed(lines):
        if depth_of(line) < depth and not line.startswith("#"):
            depth = depth_of(line)
            heads.append(depth)
    return heads


def _fit(page: Page, run: Run, added: list[str], step: str) -> Fit:
    lines = solid(added)
    around = [page.line(run.line_above), page.line(run.line_below)]
    kinds = {indent_of(line)[:1] for line in (*around, *(pair.real for pair in run.removed))}
    is_foreign = kinds - {""} and any(indent_of(line)[:1] not in {"", *kinds} for line in lines)
    if is_foreign or not keeps_blocks(page, run, added):
        return Fit.BROKEN
    depths = [depth_of(run.removed[0].real)] if run.removed else _open_depths(page, run, step)
    return Fit.LINED_UP if depth_of(lines[0]) in depths else Fit.POSSIBLE


def _open_depths(page: Page, run: Run, step: str) -> Iterator[int]:
    """The depths at which a line could be inserted there."""
    above, below = page.line(run.line_above), page.line(run.line_below)
    if depth_of(below) > depth_of(above):
        yield depth_of(below)
    elif blocks.looks_open(above):
        yield depth_of(above) + len(step)
    else:
        yield from (depth_of(above), depth_of(below))
        for head in blocks.enclosing(page, run.line_above) if above else ():
            if depth_of(page.line(head)) <= depth_of(below):
                break
            yield depth_of(page.line(head))


def _step(page: Page, line: int) -> str:
    """The whitespace that the file adds for one level, near `line`."""
    indents = map(indent_of, solid(page.lines(max(line - _NEARBY, 0), 2 * _NEARBY)))
    steps = Counter(b[len(a) :] for a, b in pairwise(["", *indents]) if len(b) > len(a))
    del steps[" "]  # the stars of a block comment
    return steps.most_common(1)[0][0] if steps else "    "
