"""Looking for one edit's context. A position is the offset at which a line starts."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from ...placing.compare import is_distinctive
from ...placing.page import Page
from ...values.edits import line_start, skip_lines
from ...values.text import count_lines, each_occurrence, lines_of
from ..spots import HEADS_REACH, Spot, depth_in, heads_at

_MOST_TWINS = 50
_STYLE = str.maketrans("", "", " \t\r\n'\",;")


class Bound(NamedTuple):
    """Where the lines on one side say that an edit starts, or ends."""

    at: int | None
    is_copied: bool = False
    """Whether the nearest lines now stand elsewhere too."""
    rivals: tuple[int, ...] = ()
    """Where those of the copies say so that are in the right block, but have less context."""


class Search:
    def __init__(self, text: str, spot: Spot, reach: int | None, page: Callable[[], Page]) -> None:
        """`page` gives the text by lines, which few searches need."""
        self.text, self.spot, self.page = text, spot, page
        self.above, self.below = lines_of(spot.above.text), lines_of(spot.below.text)
        self._low, self._high = 0, len(text)
        if reach:  # further off, a twin would not have been noticed
            self._low = max(spot.at - len(spot.above.text) - reach // 2, 0)
            self._high = spot.at + len(spot.new) + len(spot.below.text) + reach // 2

    def bounds(self) -> tuple[Bound, Bound]:
        """Where the lines above say that the edit starts, and those below that it ends."""
        spot = self.spot
        if spot.above.pin or spot.below.pin:
            return self._pinned(is_above=True), self._pinned(is_above=False)
        # In a text that repeats itself, only the edit's own lines can have set it apart.
        found = self.places(spot.above.text + spot.new + spot.below.text) if spot.is_once else []
        if len(found) != 1:
            return Bound(None), Bound(None)
        start = found[0] + len(spot.above.text)
        return Bound(start), Bound(start + len(spot.new))

    def places(self, lines: str) -> list[int]:
        """Where they stand as whole lines. A great many are not all listed."""
        found = each_occurrence(self.text, lines, self._low, self._high) if lines else ()
        return list(islice((at for at in found if self.stands(lines, at)), _MOST_TWINS + 1))

    def lines_like(self, head: str) -> list[int]:
        """Where a line stands, with either ending."""
        return self.places(head + "\n") + self.places(head + "\r\n")

    def stands(self, lines: str, at: int) -> bool:
        starts_line = at == 0 or (at > 0 and self.text.startswith("\n", at - 1))
        ends_file = at + len(lines) == len(self.text)
        if not lines:
            return starts_line or ends_file
        return starts_line and self.text.startswith(lines, at) and (lines[-1] == "\n" or ends_file)

    def context(self, width: int, is_above: bool) -> str:
        """So many of the nearest lines on one side, as they were."""
        lines = self.above[max(len(self.above) - width, 0) :] if is_above else self.below[:width]
        return "".join(lines)

    def has_context(self, width: int, is_above: bool, at: int) -> bool:
        """Whether they stand above a position, or from it down."""
        lines = self.context(width, is_above)
        start = at - len(lines) if is_above else at
        is_at_edge = start == 0 if is_above else at + len(lines) == len(self.text)
        return self.stands(lines, start) and (is_at_edge or width <= count_lines(lines))

    def has_all_context(self, start: int, end: int) -> bool:
        """Whether every line that was noted stands round this stretch."""
        above, below = len(self.above), len(self.below)
        return self.has_context(above, True, start) and self.has_context(below, False, end)

    def has_restyled(self, is_above: bool, at: int) -> bool:
        """Whether the lines that pinned one side stand there, but for what a formatter changes."""
        pin = (self.spot.above if is_above else self.spot.below).pin
        lines = self.context(pin or 0, is_above)
        bare, room = lines.translate(_STYLE), 4 * len(lines)
        if is_above:
            near = self.text[max(at - room, 0) : at]
            return bool(bare) and near.translate(_STYLE).endswith(bare)
        return bool(bare) and self.text[at : at + room].translate(_STYLE).startswith(bare)

    def neighbours(self, at: int) -> set[int]:
        """Which of the noted lines stand as far as they did from the edit, if that is here."""
        end, noted = at + len(self.spot.new), [*self.above, *self.below]
        above = lines_of(self.text[line_start(self.text, at, len(self.above)) : at])
        below = lines_of(self.text[end : skip_lines(self.text, end, len(self.below))])
        lines = enumerate([*above, *below], len(self.above) - len(above))
        return {n for n, line in lines if line == noted[n] and is_distinctive(line)}

    def missing_heads(self, at: int) -> set[str]:
        """The heads of the edit's blocks that a position is not under."""
        depth = depth_in(self.spot.new, self.spot.old)
        heads = heads_at(self.text, at, depth, 4 * HEADS_REACH) if self.spot.heads else ()
        return set(self.spot.heads).difference(heads)

    def _pinned(self, is_above: bool) -> Bound:
        side = self.spot.above if is_above else self.spot.below
        if side.pin is None:
            return Bound(None)
        lines = self.context(side.pin, is_above)
        if side.pin > count_lines(lines):
            starts = [0 if is_above else len(self.text) - len(lines)]
        else:
            starts = self.places(lines)
        found = [at + len(lines) if is_above else at for at in starts if self.stands(lines, at)]
        if not 1 < len(found) <= _MOST_TWINS:
            return Bound(found[0] if len(found) == 1 else None)
        # They have been copied since, so more must tell.
        best = found = [at for at in found if not self.missing_heads(at)] or found
        for width in range(side.pin + 1, count_lines(side.text) + 1):
            best = [at for at in best if self.has_context(width, is_above, at)] or best
        chosen = best[0] if len(best) == 1 else None
        return Bound(chosen, True, tuple(at for at in found if at != chosen))
