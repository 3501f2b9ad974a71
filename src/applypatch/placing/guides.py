"""Anchors and landmarks: the lines that a patch names to say where a hunk goes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice

from ..values.patch import Hunk
from ..values.remedies import Remedy
from . import blocks
from .compare import Form, fold, squeeze
from .page import Page
from .readings import Miss, Proposal

MOST_MARKS = 200  # a line that stands more often than this names no block


def marks_of(page: Page, hunk: Hunk) -> Sequence[int] | Miss:
    """The lines that the hunk's last anchor names, under the anchors before it."""
    marks: Sequence[int] = ()
    for anchor in hunk.anchors:
        named = lines_named(page, anchor)
        where = "under the anchor before it" if marks else "in the file"
        marks = _under(page, marks, [n for n in named if n != marks[0]]) if marks else named
        if not marks:
            message = f"no one line {where} is named by the anchor `{anchor[:160]}`"
            return Miss("anchor_not_found", message)
    return marks


def lines_named(page: Page, anchor: str) -> Sequence[int]:
    """The lines that are `anchor`, or else the one that starts with it or holds its words."""
    # An anchor is usually sent without its indentation, so the lack of any says nothing.
    forms: tuple[Form, ...] = (str.rstrip, str.strip, squeeze, fold)
    for form in forms if anchor[:1].isspace() else forms[1:]:
        if whole := page.find([anchor], form):
            return whole
    return lines_begun(page, anchor) or _only(_holding(page, anchor, ""))


def lines_begun(page: Page, text: str) -> list[int]:
    """The one line that starts with `text`."""
    return _only(_holding(page, text, "^"))


def _holding(page: Page, text: str, start: str) -> Iterator[int]:
    """Words are never cut: `def run` is not in `def run_all`."""
    uncut = r"(?:(?<!\w)|(?!\w))"
    pattern = start + uncut + re.escape(fold(text)) + uncut
    return (n for n in page.holding(text) if re.search(pattern, fold(page.line(n))))


def _only(lines: Iterator[int]) -> list[int]:
    found = list(islice(lines, 2))
    return found if len(found) == 1 else []


def allowed(page: Page, proposal: Proposal, marks: Sequence[int]) -> Proposal:
    """The proposal with only the places that its anchors and `*** End of File` allow."""
    starts = proposal.starts
    if proposal.hunk.at_end and starts:
        starts = starts[-1:] if page.text_from(starts[-1] + proposal.size) >= len(page) else ()
    if marks and starts:
        # A decorator or comment straight above the anchor's line is part of what it names.
        above = proposal.between(marks[0] - proposal.size, marks[0] - proposal.size)
        is_named = len(marks) == len(proposal.starts) == len(above) == 1
        below = _quoting(page, proposal.hunk, marks, starts) or _under(page, marks, starts)
        starts = starts if is_named else below
    return proposal._replace(starts=starts, marks=marks)


def heads_of(page: Page, landmark: Proposal) -> list[int]:
    """The line that counts in each place of a landmark."""
    starts = landmark.starts if len(landmark.starts) <= MOST_MARKS else ()
    return [blocks.head_among(page, start, start + landmark.size) for start in starts]


def owners(page: Page, marks: Sequence[int], starts: Sequence[int]) -> list[int]:
    """The marks whose own block holds one of the places."""
    found = []
    for mark in marks if len(marks) <= MOST_MARKS else ():
        block, n = blocks.own_block(page, mark), bisect_left(starts, mark)
        if block and n < len(starts) and starts[n] < block[1]:
            found.append(mark)
    return found


def elsewhere(page: Page, mark: int, start: int) -> Miss:
    """The hunk fits at `start`, and its guide names `mark`."""
    message = (
        f"the lines are not under `{page.line(mark).strip()[:120]}` (line {mark + 1}) as quoted, "
        f"only at line {start + 1}"
    )
    region = blocks.own_block(page, mark)
    return Miss("wrong_block", message, region=region, remedy=Remedy("name_the_block"))


def _under(page: Page, marks: Sequence[int], starts: Sequence[int]) -> Sequence[int]:
    """The places inside the blocks that `marks` open or, if there is none, merely below them."""
    starts = starts[bisect_left(starts, marks[0]) :]
    if len(marks) > MOST_MARKS or not all(blocks.opens_block(page, mark) for mark in marks):
        return starts
    inside: set[int] = set()
    for head in marks:
        end = blocks.end_of(page, head)
        inside.update(starts[bisect_left(starts, head) : bisect_left(starts, end)])
    if inside or len(starts) > MOST_MARKS:
        return sorted(inside) or starts
    nearest = [marks[bisect_right(marks, start) - 1] for start in starts]
    pairs = zip(nearest, starts, strict=True)
    return [start for head, start in pairs if not blocks.is_in_sibling(page, head, start)]


def _quoting(page: Page, hunk: Hunk, marks: Sequence[int], starts: Sequence[int]) -> list[int]:
    """The places at which the hunk's own context holds the line that its anchor names."""
    anchor = fold(page.line(marks[0]))
    lead = next((n for n, line in enumerate(hunk.quoted) if fold(line) == anchor), None)
    if lead is None:
        return []
    fitting = (bisect_left(starts, mark - lead) for mark in marks)
    pairs = zip(marks, fitting, strict=True)
    return [starts[n] for mark, n in pairs if n < len(starts) and starts[n] == mark - lead]
