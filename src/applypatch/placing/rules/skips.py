"""Repair: the context leaves out lines of the file, away from any change."""

from collections.abc import Iterator

from ...values.patch import Hunk
from .. import blocks, compare
from ..compare import depth_of, fold
from ..page import Page
from ..readings import Proposal
from .limits import LONGEST_SKIP, Rows, Unpinned, changes, few, quoted


def in_context(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    pieces = _pieces(list(hunk.rows))
    if len(pieces) < 2 or not all(map(page.count, hunk.quoted)):
        return
    core = next((piece for piece in pieces if changes(piece)), pieces[-1])
    reach = 0 if core is pieces[0] else LONGEST_SKIP + len(hunk.rows)
    starts: set[int] = set()
    for line in few(page.find(quoted(core))):
        starts.update(page.find(quoted(pieces[0]), span=(line - reach, line + len(quoted(core)))))
    for start in few(sorted(starts)):
        if mended := _read_on(page, pieces, start):
            yield Proposal(hunk._replace(rows=tuple(mended)), (start,))


def leaves_block(page: Page, above: str, below: str, head: int, found: int) -> bool:
    """Whether the rows show `below` inside the block of `above`, and the file has it outside."""
    shown_inside = depth_of(below[1:]) > depth_of(above[1:])
    return shown_inside and blocks.opens_block(page, head) and found >= blocks.end_of(page, head)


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


def _read_on(page: Page, pieces: list[Rows], line: int) -> Rows | None:
    """Read down from `line`, taking each piece where its first line next stands."""
    mended: Rows = []
    passed: set[str] = set()
    stretches = [(line, Rows())]  # those that match without a break
    for piece in pieces:
        wanted = quoted(piece)
        lead = next((n for n, text in enumerate(wanted) if text.strip()), 0)
        ahead = _next_line(page, wanted[lead], line + lead)
        if ahead is None:
            return None
        if ahead > line + lead:
            if not mended or leaves_block(page, mended[-1], " " + wanted[lead], line - 1, ahead):
                return None
            skipped = page.lines(line, ahead - lead - line)
            mended += [" " + text for text in skipped]
            passed.update(map(fold, skipped))
            line += len(skipped)
            stretches.append((line, []))
        if not page.find(wanted, span=(line, line + len(wanted))):
            return None
        mended += piece
        stretches[-1][1].extend(piece)
        line += len(wanted)
    for piece in filter(changes, pieces):
        if (pins := compare.distinctive(quoted(piece))) and passed.issuperset(pins):
            raise Unpinned  # the change could as well belong among the skipped lines
    for start, rows in stretches:
        if changes(rows):
            if not compare.distinctive(quoted(rows)):
                return None
            reach = stretches[0][0], start + len(rows) + LONGEST_SKIP
            if len(page.find(quoted(rows), span=reach)) > 1:
                raise Unpinned
    return mended


def _next_line(page: Page, text: str, line: int) -> int | None:
    """Where `text` next stands. A bracket at another depth closes something else."""
    form = fold if compare.is_distinctive(text) else str.rstrip
    return next(iter(page.find([text], form, (line, line + LONGEST_SKIP))), None)
