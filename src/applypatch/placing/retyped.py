"""Indenting the added lines of a hunk that was made from old and new text.

A patch's added lines may be at the real depth though its context is not. But the sender of a string
edit types the context again, among its new lines, and so shows that it takes them all to be at one
depth. They move as the quoted lines do, unless the file speaks against that.
"""

from . import indentation
from .compare import indent_of
from .page import Page
from .runs import Pair, Run, solid
from .shifts import moves


def indented(page: Page, run: Run, pairs: list[Pair], others: list[Pair]) -> list[str] | None:
    """The run's added lines as they should stand; None if that takes a guess."""
    if not solid(run.added) or all(pair.is_level for pair in pairs):
        return indentation.indented(page, run, pairs, others)
    if _has_two_styles(run, pairs):
        return None
    step = indentation.step_near(page, run.line_below)
    # Old text may start at its first letter, and that line then says nothing of the others.
    starts_bare = not (indent_of(pairs[0].quoted) or pairs[0].is_level) and len(pairs) > 1
    found = _after_first(run, pairs, step) if starts_bare else []
    found = found or _moves(pairs, run.added, step)
    if len(found) != 1:
        is_safe = not starts_bare and _is_stray_slip(run, pairs)
        return indentation.indented(page, run, pairs, others) if is_safe else None
    (moved,), first = found, solid(run.added)[0]
    if run.removed and indent_of(first) == indent_of(run.removed[0].quoted):
        return moved
    as_written, as_moved = (indentation.fit_of(page, run, x, step) for x in (run.added, moved))
    if not as_written.stands or (as_moved.stands and not as_written.beats(as_moved)):
        return moved
    # A line that is quoted too deep may be replaced by one at its real depth.
    is_alone = not (run.above or run.below) and len(pairs) == 1
    return run.added if is_alone and as_written.stands and as_written.replaces else None


def _has_two_styles(run: Run, pairs: list[Pair]) -> bool:
    """Whether lines indented with spaces are added to ones with tabs. No shift suits both."""
    quoted = {indent_of(pair.quoted) for pair in pairs}
    unknown = set(map(indent_of, solid(run.added))) - quoted
    return any("\t" in x for x in quoted) and any(x.startswith("  ") for x in unknown)


def _is_stray_slip(run: Run, pairs: list[Pair]) -> bool:
    """Whether the lines that are off tell nothing of the added ones. The margin is never off."""
    level = [indent_of(pair.quoted) for pair in pairs if pair.is_level]
    added = set(map(indent_of, solid(run.added)))
    if len(pairs) == 1:
        return indent_of(pairs[0].quoted) not in added
    off = [indent_of(pair.quoted) for pair in pairs if not pair.is_level]
    is_one_of_many = len(off) == 1 and any(level) and off[0] not in added
    return is_one_of_many or added <= set(level)


def _after_first(run: Run, pairs: list[Pair], step: str) -> list[list[str]]:
    """The first line keeps the file's indentation, and the rest move as the rest are quoted.

    If the first new line has indentation of its own, that may be all of it or only the rest of it.
    """
    first, together = run.added[0], _moves(pairs[1:], run.added, step)
    if run.rows.start or not first:
        return together
    lead = indent_of(pairs[0].real)
    led = [[lead + first, *rest] for rest in _moves(pairs[1:], run.added[1:], step)]
    return led + [lines for lines in together if indent_of(first) and lines not in led]


def _moves(pairs: list[Pair], added: list[str], step: str) -> list[list[str]]:
    """A line of whitespace alone has the slip too, so it moves with the rest if it can."""
    blank = [line.isspace() for line in added]
    filled = [line + "." * is_blank for line, is_blank in zip(added, blank, strict=True)]
    if any(blank) and len(found := moves(pairs, filled, step)) == 1:
        return [[x[:-1] if is_blank else x for x, is_blank in zip(found[0], blank, strict=True)]]
    return moves(pairs, added, step)
