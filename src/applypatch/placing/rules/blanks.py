"""Repairs for a hunk that quotes more blank lines than the file has, or fewer."""

from collections.abc import Iterator
from itertools import groupby

from ...values.patch import Hunk
from ..compare import distinctive, fold
from ..page import Page
from ..readings import Proposal
from .limits import Rows, Unpinned, few, quoted


def after_the_last(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    """Editors show an empty line after a file's last newline, and models quote or remove it."""
    rows = hunk.rows
    last = max(n for n, row in enumerate(rows) if row[0] != "+")
    lines = hunk.quoted[:-1]
    start = len(page) - len(lines)
    if not rows[last][1:] and start >= 0 and page.lines(start, len(lines)) == lines:
        becomes_real = ("+",) if rows[last] == " " and rows[last + 1 :] else ()
        mended = (*rows[:last], *becomes_real, *rows[last + 1 :])
        yield Proposal(hunk._replace(rows=mended), (start,))


def among_added(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    """An empty line between added lines, which the file lacks, has lost its `+`."""
    groups = [list(rows) for _, rows in groupby(hunk.rows, " ".__eq__)]
    for above, group, below in zip(groups, groups[1:], groups[2:], strict=False):
        if group[0] == " " and above[-1][0] == below[0][0] == "+":
            group[:] = ["+"] * len(group)
    mended = hunk._replace(rows=tuple(row for group in groups for row in group))
    if mended != hunk:
        starts = page.find(mended.quoted, str) or page.find(mended.quoted)
        yield Proposal(mended, starts)


def in_context(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    """The lines with text fit one after another, whatever blank lines stand between them."""
    rows = list(hunk.rows)
    solid = [n for n, row in enumerate(rows) if row[0] != "+" and row[1:].strip()]
    wanted = [fold(rows[n][1:]) for n in solid]
    if not (distinctive(wanted) and all(map(page.count, wanted))):
        return
    rarest = min(range(len(solid)), key=lambda k: page.count(wanted[k]))
    for line in few(page.find([wanted[rarest]])):
        for _ in range(rarest):
            line = page.text_from(line - 1, -1)
        lines = []
        for key in wanted:
            if fold(page.line(line)) != key:
                break
            lines.append(line)
            line = page.text_from(line + 1)
        else:
            start, mended = _reblanked(page, rows, solid, lines)
            yield Proposal(hunk._replace(rows=tuple(mended)), (start,))


def _reblanked(page: Page, rows: Rows, solid: list[int], lines: list[int]) -> tuple[int, Rows]:
    row_bounds = [-1, *solid, len(rows)]
    line_bounds = [page.text_from(lines[0] - 1, -1), *lines, page.text_from(lines[-1] + 1)]
    mended: Rows = []
    start = lines[0]
    for k in range(len(solid) + 1):
        gap = rows[row_bounds[k] + 1 : row_bounds[k + 1]]
        blanks = line_bounds[k + 1] - line_bounds[k] - 1
        if k in (0, len(solid)):  # at its edges a hunk need not quote every blank line
            blanks = min(blanks, len(quoted(gap)))
            if blanks < len(quoted(gap)) and _sets_apart(gap[::-1] if k == 0 else gap):
                raise Unpinned
        start -= 0 if k else blanks
        above = rows[solid[k - 1]] if k else " "
        below = rows[solid[k]] if k < len(solid) else ""
        mended += [*_gap(above, gap, below, blanks), below]
    return start, mended[:-1]


def _sets_apart(edge: Rows) -> bool:
    """Whether added lines lie beyond a quoted blank line, with no text to pin their far side."""
    marks = "".join(row[0] for row in edge)
    return "+" in marks.partition(" ")[2]


def _gap(above: str, gap: Rows, below: str, blanks: int) -> Rows:
    """The rows between two solid lines, made to quote `blanks` blank lines."""
    if len(quoted(gap)) == blanks:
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
