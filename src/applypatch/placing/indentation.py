"""Indenting the added lines of a hunk whose quoted lines stand at another depth in the file.

There are two readings: as written, and moved as the quoted lines would have to move. Each run of
changes is judged by the lines next to it, and takes a reading only if it fits better.
"""

from collections import Counter
from enum import IntEnum
from itertools import pairwise, takewhile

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


def indented(page: Page, run: Run, pairs: list[Pair], others: list[Pair]) -> list[str] | None:
    """The run's added lines as they should stand; None if that takes a guess.

    `pairs` are its hunk's lines, and `others` the lines of any hunk that are off.
    """
    pairs = [pair for pair in pairs if pair.real.strip()]
    if not solid(run.added) or all(pair.is_level for pair in pairs + others):
        return run.added
    step = step_near(page, run.line_below)
    if all(pair.is_level for pair in run.neighbours):
        # Far lines that are off matter only if they show another style, such as spaces for tabs.
        is_foreign = _is_foreign(page, run, solid(run.added))
        styled = restyles(pairs + others if is_foreign else pairs, run.added, step)
        if not styled or run.added in styled:
            return run.added
        return styled[0] if len(styled) == 1 else None
    evidence = (pairs, run.neighbours, run.removed)
    moved = next(filter(None, (moves(lines, run.added, step) for lines in evidence)), [run.added])
    return _better(page, run, pairs, moved[0], step) if len(moved) == 1 else None


def _better(
    page: Page, run: Run, pairs: list[Pair], moved: list[str], step: str
) -> list[str] | None:
    """The added lines as written or as `moved`, if one of the two fits better."""
    as_written, as_moved = (fit_of(page, run, lines, step) for lines in (run.added, moved))
    if moved == run.added:
        return moved if as_written == Fit.LINED_UP else None
    off = 0 if any(pair.is_level for pair in pairs) else len(pairs)
    if as_moved and off >= _WHOLE_HUNK:
        return moved if as_moved >= as_written else None
    if as_written > as_moved:
        # If every line is off, the whole hunk may be, and mean to change the depth.
        may_be_meant = off > 1 and as_moved and _could_start(page, run, solid(moved)[0], step)
        return run.added if as_written == Fit.LINED_UP and not may_be_meant else None
    first = solid(run.added)[0]
    if as_written == as_moved:
        differs_only_deeper = as_moved and first == solid(moved)[0]
        return moved if differs_only_deeper and restyles(pairs, run.added, step) else None
    # A poor fit does not outweigh a first line that is level with a real neighbour as written.
    beside = (indent_of(page.line(n)) for n in (run.line_above, run.line_below))
    is_poor = as_moved == Fit.POSSIBLE or _lacks_body(page, run, solid(moved)[-1])
    return None if is_poor and not run.removed and indent_of(first) in beside else moved


def keeps_blocks(page: Page, run: Run, added: list[str]) -> bool:
    """Whether the line below the run stays in its block, or leaves it as the hunk shows."""
    if _shows_the_result(run, added):
        return True
    lines, old = solid(added), [pair.real for pair in run.removed]
    if lines and _lacks_body(page, run, lines[-1]):
        # So the hunk may show it too, or the line that this one replaces may have had none.
        is_shown = run.below and depth_of(run.below.quoted) == depth_of(solid(run.added)[-1])
        if not (is_shown or (old and _lacks_body(page, run, old[-1]))):
            return False
    return blocks.leave_same_open(old, lines, _depth_below(page, run))


def _lacks_body(page: Page, run: Run, last: str) -> bool:
    """Whether `last` opens a block, and the line below the run would be outside it."""
    return blocks.looks_open(last) and _depth_below(page, run) <= depth_of(last)


def _depth_below(page: Page, run: Run) -> int:
    """A closing line belongs to the block that it closes."""
    below = page.line(run.line_below)
    return depth_of(below) + blocks.is_closer(below)


def _shows_the_result(run: Run, added: list[str]) -> bool:
    """Whether the hunk shows what the run replaces or parts, in the shape that the file has."""
    seam = [*run.removed[-1:], *filter(None, [run.below])] or run.neighbours
    if added == run.added and all(pair.is_level for pair in seam):
        return True
    if not (run.removed or (run.above and run.below)):
        return False
    pairs = [*run.neighbours, *map(Pair, solid(run.added), solid(added))]
    depths = sorted({(depth_of(pair.quoted), depth_of(pair.real)) for pair in pairs})
    return all(a < c and b < d for (a, b), (c, d) in pairwise(depths))


def fit_of(page: Page, run: Run, added: list[str], step: str) -> Fit:
    lines = solid(added)
    if _is_foreign(page, run, lines) or not keeps_blocks(page, run, added):
        return Fit.BROKEN
    replaced = run.removed[0].real if run.removed else None
    if replaced and blocks.is_closer(replaced) == blocks.is_closer(lines[0]):
        return Fit.LINED_UP if depth_of(lines[0]) == depth_of(replaced) else Fit.POSSIBLE
    return Fit.LINED_UP if _could_start(page, run, lines[0], step) else Fit.POSSIBLE


def _is_foreign(page: Page, run: Run, lines: list[str]) -> bool:
    """Whether the lines are indented with spaces where the file has tabs, or the reverse."""
    around = [page.line(run.line_above), page.line(run.line_below)]
    real = {indent_of(line)[:1] for line in (*around, *(pair.real for pair in run.removed))} - {""}
    kinds = [(indent_of(quoted)[:1], indent_of(found)[:1]) for quoted, found in run.neighbours]
    slipped = {quoted for quoted, found in kinds if quoted and found and quoted != found}
    used = {indent_of(line)[:1] for line in lines} - {""}
    return bool(real and used - real) or (bool(slipped) and used == slipped)


def _could_start(page: Page, run: Run, line: str, step: str) -> bool:
    """Whether `line` has a depth that a line could have under the one above the run."""
    above = page.line(run.line_above)
    below = run.removed[0].real if run.removed else page.line(run.line_below)
    depth, upper, lower = map(depth_of, (line, above, below))
    opens = lower > upper or blocks.looks_open(above)
    heads = map(page.line, blocks.enclosing(page, run.line_above))
    if blocks.is_closer(line):
        closed = above if opens else next((head for head in heads if depth_of(head) < upper), "")
        return depth == depth_of(closed)
    if opens:
        return depth == (lower if lower > upper else upper + len(step))
    floor = min(lower, depth_of(page.line(run.line_below)))
    siblings = [above, *takewhile(lambda head: depth_of(head) >= floor, heads)]
    if blocks.is_declaration(line) and (blocks.is_declaration(below) or below.lstrip()[:1] == "@"):
        siblings = list(filter(blocks.is_declaration, siblings))  # it ends no function's body
    return depth in (lower, *map(depth_of, siblings))


def step_near(page: Page, line: int) -> str:
    """The whitespace that the file adds for one level, near `line`."""
    indents = map(indent_of, solid(page.lines(max(line - _NEARBY, 0), 2 * _NEARBY)))
    steps = Counter(b[len(a) :] for a, b in pairwise(["", *indents]) if len(b) > len(a))
    del steps[" "]  # the stars of a block comment
    return steps.most_common(1)[0][0] if steps else "    "
