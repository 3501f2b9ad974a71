"""For each place of an ambiguous hunk, a way to select it that has been seen to work."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice
from typing import NamedTuple

from ...values.patch import Hunk
from ...values.text import printable
from .. import blocks, compare
from ..page import Page
from ..readings import Miss, Reading, Span
from ..settle import settle
from ..source import Source
from .excerpts import WIDTH
from .facts import Candidate

SHOWN = 5
_MOST_PLACES_TRIED = 500  # with more, a line number is offered rather than a landmark
_MOST_LINES_AROUND = 12


class Trial(NamedTuple):
    """An ambiguous hunk among its neighbours."""

    source: Source
    before: list[Hunk]
    hunk: Hunk
    after: list[Hunk]
    strict: bool

    def selects(self, page: Page, start: int, *hunks: Hunk) -> bool:
        """Whether the last of `hunks` goes to `start`, with its old guides and without them.

        A patch that is sent again keeps them, and an answer to a resume takes their place.
        """
        *guides, hunk = hunks
        unguided = list(dropwhile(lambda other: other.is_landmark, reversed(self.before)))[::-1]
        bare = hunk._replace(anchors=(), line=None) if guides and hunk.quoted else hunk
        for above, last in dict.fromkeys([(tuple(self.before), hunk), (tuple(unguided), bare)]):
            outcomes = settle(page, [*above, *guides, last, *self.after], self.strict)
            *led, placed = outcomes[len(above) : len(above) + len(hunks)]
            if any(isinstance(outcome, Miss) for outcome in led):
                return False
            if not (isinstance(placed, Reading) and placed.start == start):
                return False
        return True


def by_guide(page: Page, places: Sequence[int], trial: Trial) -> tuple[Candidate, ...]:
    is_cheap = len(places) < _MOST_PLACES_TRIED
    offers = {s: list(_landmarks(page, s)) if is_cheap else [] for s in places[:SHOWN]}
    guides = [_landmark(line) for offer in offers.values() for lines in offer for line in lines]
    if guides:
        page = Page(trial.source, [*trial.before, *guides, trial.hunk, *trial.after])
    return tuple(_guided(page, trial, start, offer) for start, offer in offers.items())


def by_old_text(page: Page, places: Sequence[int], size: int) -> tuple[Candidate, ...]:
    """For a sender of string edits. Each place is `size` lines long."""
    spans = [(start, start + size) for start in places[:SHOWN]]
    return tuple(Candidate(span, old_text=_unique_around(page, span)) for span in spans)


def _guided(page: Page, trial: Trial, start: int, offer: list[tuple[str, ...]]) -> Candidate:
    hunk = trial.hunk
    span = start, start + len(hunk.quoted)
    for lines in offer:
        if trial.selects(page, start, *map(_landmark, lines), hunk):
            return Candidate(span, lines)
    numbered = hunk._replace(line=start + 1, anchors=(), heading="")
    return Candidate(span, by_number=bool(hunk.quoted) and trial.selects(page, start, numbered))


def _landmark(line: str) -> Hunk:
    return Hunk((" " + line,))


def _landmarks(page: Page, start: int) -> Iterator[tuple[str, ...]]:
    """Lines above `start` that might select it: the heads of its blocks, then its neighbours."""

    def usable(numbers: Sequence[int]) -> list[str]:
        lines = map(page.line, numbers)
        return [x for x in lines if compare.is_distinctive(x) and printable(x, WIDTH) == x]

    heads = usable(list(islice(blocks.enclosing(page, start), 4)))
    yield from ((head,) for head in heads)
    yield from ((outer, heads[0]) for outer in heads[1:])
    yield from ((line,) for line in usable(range(start - 1, start - 7, -1)))


def _unique_around(page: Page, span: Span) -> Span | None:
    """The fewest lines round `span` whose text stands nowhere else, not even inside a line."""
    for more in range(_MOST_LINES_AROUND + 1):
        for above in dict.fromkeys((more, more // 2, 0)):
            start, end = span[0] - above, span[1] + more - above
            text = page.text[page.offset(start) : page.offset(end) - 1]
            if start >= 0 and end <= len(page) and page.text.find(text) == page.text.rfind(text):
                return start, end
    return None
