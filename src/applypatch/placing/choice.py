"""Choosing among the places that guides and order have left. The first rule that can, chooses."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from ..values.liberties import Liberty
from . import blocks, compare, guides
from .order import Proposals
from .page import Page
from .readings import Proposal

_MOST_COMPARED = 2000
_MOST_NEIGHBOURS = 100
_NEAR, _FAR = 10, 40  # lines

_OFFSET = Liberty("line_offset", "chosen by its line number, moved as its neighbours' are")
_NEARBY = Liberty("line_offset", "chosen as the one place near its line number")
_HEADING = Liberty("same_block", "chosen as the one place in the block that its @@ text names")
_SAME_BLOCK = Liberty("same_block", "chosen as the one place in its guide's block")
_BLOCK_END = Liberty("block_end", "chosen as the end of the block of the hunk before")


class Choice(NamedTuple):
    """Hunk `n` fits several places. Those above it in `proposals` have been chosen for."""

    page: Page
    proposals: Proposals
    n: int

    @property
    def proposal(self) -> Proposal:
        return self.proposals[self.n]

    def landmark(self) -> Proposal | None:
        above = self.proposals.get(self.n - 1)
        return above if above and above.starts and above.hunk.is_landmark else None


def stated_starts(proposals: Proposals, n: int) -> list[int]:
    """Where hunk `n`'s line number points, after the offset that each settled neighbour shows.

    Nowhere, if several neighbours are all off by different amounts: the numbers were guessed.
    """
    line = proposals[n].hunk.line
    if any(_NEARBY in proposals[k].liberties for k in (n - 1, n + 1) if k in proposals):
        return []  # its number was no more than close
    sides = [list(islice(_offsets(proposals, n, step), 2)) for step in (-1, 1)]
    offsets = [offset for side in sides for offset in side]
    if line is None or (len(offsets) > 1 and len(set(offsets) - {0}) == len(offsets)):
        return []
    return [line - 1 + offset for offset in sorted({side[0] for side in sides if side} or {0})]


def _offsets(proposals: Proposals, n: int, step: int) -> Iterator[int]:
    """How far each settled hunk above `n` (or below it) is from its number, the nearest first."""
    for other in map(proposals.get, range(n + step, n + step * _MOST_NEIGHBOURS, step)):
        if other and other.hunk.line is not None and len(other.starts) == 1 and other.size:
            yield other.starts[0] + 1 - other.hunk.line


def _by_number(choice: Choice) -> Proposal | None:
    proposal, line = choice.proposal, choice.proposal.hunk.line
    if line is None:
        return None
    pointed = [s for s in stated_starts(choice.proposals, choice.n) if proposal.between(s, s)]
    if len(pointed) != 1 or pointed[0] not in (_named_by_heading(choice) or pointed):
        return None
    if pointed[0] == line - 1:
        return proposal.at(pointed[0])
    has_rival = proposal.between(line - 1, line - 1)
    is_pinned = compare.distinctive(proposal.hunk.quoted)
    return proposal.at(pointed[0], _OFFSET) if is_pinned and not has_rival else None


def _by_heading(choice: Choice) -> Proposal | None:
    """Only where the number points at no place. Where it points at another, they are rivals."""
    proposal, named = choice.proposal, _named_by_heading(choice)
    numbered = [*stated_starts(choice.proposals, choice.n), (proposal.hunk.line or 0) - 1]
    if len(named) != 1 or any(proposal.between(start, start) for start in numbered):
        return None
    return proposal.at(named[0], _HEADING)


def _by_nearness(choice: Choice) -> Proposal | None:
    """A miscounted number still names a place that is close to it, if all the others are far."""
    proposal, line = choice.proposal, choice.proposal.hunk.line
    if line is None or not compare.distinctive(proposal.hunk.quoted):
        return None
    distances = {
        start: abs(start + 1 - line) for start in proposal.between(line - _FAR, line + _FAR)
    }
    if not distances or distances[nearest := min(distances, key=distances.__getitem__)] > _NEAR:
        return None
    rivals = {
        start for start, distance in distances.items() if distance < _NEAR + 2 * distances[nearest]
    }
    rivals.update(s for s in stated_starts(choice.proposals, choice.n) if proposal.between(s, s))
    is_named = nearest in (_named_by_heading(choice) or [nearest])
    return proposal.at(nearest, _NEARBY) if is_named and rivals == {nearest} else None


def _named_by_heading(choice: Choice) -> list[int]:
    """The places in the blocks that the text after `@@ -n +n @@` names."""
    page, proposal = choice.page, choice.proposal
    marks = guides.lines_named(page, proposal.hunk.heading) if proposal.hunk.heading else ()
    spans = [(mark, blocks.end_of(page, mark)) for mark in marks[: guides.MOST_MARKS]]
    return [s for head, end in spans for s in proposal.between(head - proposal.size + 1, end - 1)]


def _by_block(choice: Choice) -> Proposal | None:
    """From a guide, take the first place if the smallest block that holds both has no other."""
    page, proposal, landmark = choice.page, choice.proposal, choice.landmark()
    for marks in (guides.heads_of(page, landmark) if landmark else (), proposal.marks):
        if len(marks) > 1:
            marks = guides.owners(page, marks, proposal.starts)
        below = proposal.between(marks[0]) if len(marks) == 1 else ()
        if below and (len(below) == 1 or _stands_alone(page, marks[0], below)):
            return proposal.at(below[0], _SAME_BLOCK)
    return None


def _stands_alone(page: Page, origin: int, starts: Sequence[int]) -> bool:
    block = blocks.smallest_holding(page, origin, starts[0])
    return block is not None and starts[1] >= block[1]


def _by_closer(choice: Choice) -> Proposal | None:
    """Models add a function by quoting the closing line of the one that they have just edited."""
    page, proposal, earlier = choice.page, choice.proposal, choice.proposals.get(choice.n - 1)
    marks = "".join(row[0] for row in proposal.hunk.rows)
    above = list(filter(str.strip, proposal.hunk.quoted[: marks.find("+")]))
    if not (earlier and len(earlier.starts) == 1 and above) or choice.landmark() or proposal.marks:
        return None
    if "-" in marks or " " in marks.strip(" ") or "+" not in marks:
        return None
    n = bisect_left(proposal.starts, earlier.starts[0] + earlier.size)
    if n == len(proposal.starts):
        return None
    start = proposal.starts[n]
    closer = page.text_from(start + marks.index("+") - 1, -1)
    head = blocks.opener_of(page, closer)
    lead = next(k for k, row in enumerate(earlier.hunk.rows) if row[0] != " ")
    is_around = head is not None and head <= earlier.starts[0] + lead
    return proposal.at(start, _BLOCK_END) if is_around else None


def _if_all_alike(choice: Choice) -> Proposal | None:
    """The first place, if every place gives the same file."""
    page, proposal = choice.page, choice.proposal
    hunk, starts = proposal.hunk, proposal.starts
    quoted, result = hunk.quoted, hunk.result
    if len(starts) > _MOST_COMPARED or hunk.is_landmark:
        return None
    for one, other in pairwise(starts):
        lines = page.lines(one, other - one + len(quoted))
        above, below = lines[: other - one], lines[len(quoted) :]
        if not quoted + below == lines == above + quoted or result + below != above + result:
            return None
    return proposal.at(starts[0])


Chooser = Callable[[Choice], Proposal | None]

CHOOSERS: tuple[Chooser, ...] = (
    _by_number,
    _by_heading,
    _by_block,
    _by_nearness,
    _by_closer,
    _if_all_alike,
)
STRICT_CHOOSERS: tuple[Chooser, ...] = (_by_number,)
