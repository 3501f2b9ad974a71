"""Finding a patch's lines in a file that has been edited since, or refusing to.

The lines above an edit and those below each point at a place. Where they agree, that is it. Where
only one still does, the place is a liberty, and the guards that a hunk must pass are put to it:
it has no rival, and no line changes block. In either case nothing is written twice.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from ..placing import blocks, endings
from ..placing.compare import depth_of, distinctive
from ..placing.page import Page
from ..placing.source import Source
from ..values.edits import Edit, line_start, skip_lines
from ..values.errors import PatchError, refusal
from ..values.text import BOM, count_lines, each_occurrence, lines_of
from .record import Edited
from .spots import HEADS_REACH, Side, Spot, depth_in, heads_at

_NEAR = 3  # lines on either side, among which a removed line would be a double
_MOST_TWINS = 50

EDITED = "the lines that the patch changed have been edited since"
_TWINNED = "the lines that the patch changed can no longer be told from lines like them"
_PUT_BACK = "a line that the patch removed has been put back since, and would stand twice"
_ORPHANED = "lines have been added since to a block that the patch opened or changed"


class Found(NamedTuple):
    edits: list[Edit]
    """Those that take the patch back. A change that was taken back by hand needs none."""
    loose: list[int]
    """The numbers of the lines that were found from one side only."""


def find_again(text: str, edited: Edited, path: str) -> Found:
    if edited.reach and abs(len(text) - edited.size) > edited.reach // 2:
        raise stuck("the file is large, and has changed too much to find the patch's lines in")
    try:
        return _Text(Source(text, path, literal=True), text).find(edited.spots, edited.reach)
    except PatchError:
        # It may have been saved since with other line endings, or a byte order mark.
        source, spots = Source(text, path), list(map(_plain, edited.spots))
        if (source.text == text and spots == edited.spots) or any(s.old == s.new for s in spots):
            raise
    edits, loose = _Text(source, source.text).find(spots, edited.reach)
    return Found(endings.to_original(source, edits, None), loose)


def stuck(why: str) -> PatchError:
    return refusal("overlap", why)


def _plain(spot: Spot) -> Spot:
    above, below = (side._replace(text=Source(side.text).text) for side in (spot.above, spot.below))
    return spot._replace(
        new=Source(spot.new).text,
        old=Source(spot.old).text,
        above=above,
        below=below,
        heads=[head.removeprefix(BOM) for head in spot.heads],
        gone=[line.removeprefix(BOM).removesuffix("\r") for line in spot.gone],
    )


class _Text:
    def __init__(self, source: Source, text: str) -> None:
        self._source, self.text = source, text

    @cached_property
    def page(self) -> Page:
        return Page(self._source, ())

    def find(self, spots: Sequence[Spot], reach: int | None) -> Found:
        found = Found([], [])
        for spot in spots:
            search = _Search(self, spot, reach)
            if (start := search.place()) is not None:
                found.edits.append(Edit(start, start + len(spot.new), spot.old))
                if not search.is_literal:
                    found.loose.append(self._source.number(start))
        if any(edit.end > later.start for edit, later in pairwise(found.edits)):
            raise stuck(EDITED)
        return found


class _Search:
    """For one edit. A position is the offset at which a line starts."""

    def __init__(self, file: _Text, spot: Spot, reach: int | None) -> None:
        self._file, self._text, self._spot = file, file.text, spot
        self._low, self._high = 0, len(file.text)
        if reach:  # further off, a twin would not have been noticed
            self._low = max(spot.at - reach // 2, 0)
            self._high = spot.at + len(spot.new) + reach // 2
        self._above, self._below = lines_of(spot.above.text), lines_of(spot.below.text)
        self.is_literal = True

    def place(self) -> int | None:
        """Where the edit's lines start. None if the old ones are back in their place."""
        spot, size = self._spot, len(self._spot.new)
        start, end = self._pinned(spot.above, True), self._pinned(spot.below, False)
        if spot.is_once and not (spot.above.pin or spot.below.pin):
            whole = self._places(spot.above.text + spot.new + spot.below.text)
            start = whole[0] + len(spot.above.text) if len(whole) == 1 else None
            end = None if start is None else start + size
        if start is not None and end is not None:
            if start > end:
                raise stuck(EDITED)
            if self._text[start:end] == spot.old:
                return None
        ends = {start, None if end is None else end - size}
        places = [at for at in ends if at is not None and self._stands(spot.new, at)]
        if len(places) != 1:
            raise stuck(_TWINNED if places and size else EDITED)
        (at,), self.is_literal = places, len(ends) == 1
        self._check_rivals(at, is_above_lost=at != start)
        if start is not None and start < at:
            self._check_same_block(start, at)
        self._check_structure(at)
        self._check_doubles(at)
        return at

    def _pinned(self, side: Side, is_above: bool) -> int | None:
        """Where this side says that the edit starts, or ends."""
        if side.pin is None:
            return None
        lines = self._context(side.pin, is_above)
        if side.pin > count_lines(lines):
            found = [0 if is_above else len(self._text) - len(lines)]
        else:
            found = self._places(lines)
        found = [at + len(lines) * is_above for at in found]
        found = [at for at in found if self._has(side.pin, is_above, at)]
        if len(found) > _MOST_TWINS:
            return None
        if len(found) > 1:  # they have been copied since, so what lies further out must tell
            found = [at for at in found if not self._missing_heads(at)] or found
            for width in range(side.pin + 1, count_lines(side.text) + 1):
                found = [at for at in found if self._has(width, is_above, at)] or found
        return found[0] if len(found) == 1 else None

    def _check_rivals(self, at: int, is_above_lost: bool) -> None:
        spot, end = self._spot, at + len(self._spot.new)
        if any(self._places(head + ending) for head in self._missing_heads(at) for ending in _ENDS):
            raise stuck(EDITED)  # its own block is still in the file, and this is another
        if not self.is_literal:
            tie = (spot.above if is_above_lost else spot.below).tie
            lines = self._context(tie, is_above_lost)
            if not self._has(tie, is_above_lost, at if is_above_lost else end):
                raise stuck(EDITED)
            is_edge = tie > count_lines(lines)
            both = lines + spot.new if is_above_lost else spot.new + lines
            if not is_edge and len(self._places(both)) > 1:
                raise stuck(_TWINNED)

    def _check_same_block(self, start: int, at: int) -> None:
        """Lines put in above may have begun another block, which ends like the edited one."""
        page = self._file.page
        head = next(blocks.enclosing(page, page.text_from(page.line_at(at))), -1)
        if page.line_at(start) <= head < page.line_at(at):
            raise stuck(EDITED)

    def _check_structure(self, at: int) -> None:
        """The next line must keep its parent, and neither end may run into another line."""
        spot, text, end = self._spot, self._text, at + len(self._spot.new)
        is_last, is_first = spot.old[-1:] not in ("", "\n"), spot.old.startswith(BOM)
        if (is_last and end < len(text)) or (is_first and at):
            raise stuck(EDITED)
        now, then = _first_line(text, end), _first_line(spot.below.text, 0)
        depth = depth_of(now)
        if now != then and _parent_depth(spot.new, depth) != _parent_depth(spot.old, depth):
            raise stuck(_ORPHANED)

    def _check_doubles(self, at: int) -> None:
        spot, text, end = self._spot, self._text, at + len(self._spot.new)
        up, down = (min(_NEAR, len(lines) or _NEAR) for lines in (self._above, self._below))
        near = text[line_start(text, at, up) : at] + text[end : skip_lines(text, end, down)]
        fresh = Counter(distinctive(lines_of(near)))
        fresh.subtract(distinctive(self._above + self._below))
        removed = distinctive(lines_of(spot.old))
        if any(fresh[line] > 0 for line in removed):
            raise stuck(_PUT_BACK)
        for line in spot.gone:
            for there in self._places(line + "\n"):
                depth = depth_of(line)
                one, other = (heads_at(text, it, depth, HEADS_REACH) for it in (at, there))
                if one == other or (len(removed) > 1 and self._places(spot.old)):
                    raise stuck(_PUT_BACK)

    def _missing_heads(self, at: int) -> set[str]:
        depth = depth_in(self._spot.new, self._spot.old)
        heads = heads_at(self._text, at, depth, 4 * HEADS_REACH) if self._spot.heads else ()
        return set(self._spot.heads).difference(heads)

    def _context(self, width: int, is_above: bool) -> str:
        lines = self._above[max(len(self._above) - width, 0) :] if is_above else self._below[:width]
        return "".join(lines)

    def _has(self, width: int, is_above: bool, at: int) -> bool:
        """Whether so many lines of context stand above a position, or from it down."""
        lines = self._context(width, is_above)
        start = at - len(lines) * is_above
        is_at_edge = start == 0 if is_above else at + len(lines) == len(self._text)
        return self._stands(lines, start) and (is_at_edge or width <= count_lines(lines))

    def _places(self, lines: str) -> list[int]:
        found = each_occurrence(self._text, lines, self._low, self._high) if lines else ()
        return list(islice((at for at in found if self._stands(lines, at)), _MOST_TWINS + 1))

    def _stands(self, lines: str, at: int) -> bool:
        """Whether they stand there as whole lines."""
        text, end = self._text, at + len(lines)
        is_whole = text[at - 1 : at] in ("", "\n") and (
            text[end - 1 : end] == "\n" or end in (0, len(text))
        )
        return (
            at >= 0 and text.startswith(lines, at) and (is_whole or (not lines and at == len(text)))
        )


_ENDS = ("\n", "\r\n")


def _first_line(text: str, at: int) -> str:
    """The first with any text, from a position on."""
    while at < len(text):
        start, at = at, skip_lines(text, at, 1)
        if line := text[start:at].rstrip():
            return line
    return ""


def _parent_depth(lines: str, depth: int) -> int | None:
    """The depth of the line among these to which a following line of `depth` would belong."""
    depths = (depth_of(line) for line in reversed(lines_of(lines)) if line.strip())
    return next((above for above in depths if above < depth), None)
