"""Finding a patch's lines in a file that has been edited since, or refusing to.

The lines above an edit and those below each point at a place. Where they agree, the reading is
literal. Where only one still points at the edit's lines, it is a liberty. So is finding them by
themselves, between the two sides.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ...placing import endings
from ...placing.page import Page
from ...placing.source import Source
from ...values.edits import Edit
from ...values.errors import PatchError
from ...values.liberties import Liberty, LibertyCode
from ...values.text import BOM
from ..record import Edited
from ..spots import Spot
from . import guards
from .guards import EDITED, TWINNED, stuck
from .search import Bound, Search

_SAID: dict[LibertyCode, str] = {
    "left_out": "left out, as it has been taken back by hand",
    "one_side": "found by the lines on one side, as those on the other have been edited",
    "loose_match": "found by its own lines, as those on both sides have been edited",
}


class Found(NamedTuple):
    edits: list[Edit]
    """Those that take the patch back."""
    liberties: list[Liberty]


class _Reading(NamedTuple):
    at: int
    liberty: LibertyCode | None


def find_again(text: str, edited: Edited, path: str) -> Found:
    if edited.reach and abs(len(text) - edited.size) > edited.reach // 2:
        raise stuck("the file is large, and has changed too much to find the patch's lines in")
    noted = edited.spots()
    try:
        return _find(text, Source(text, path, literal=True), noted, edited)
    except PatchError:
        # It may have been saved since with other line endings, or a byte order mark.
        source, spots = Source(text, path), list(map(_plain, noted))
        if (source.text == text and spots == noted) or any(s.old == s.new for s in spots):
            raise
    found = _find(source.text, source, spots, edited)
    return found._replace(edits=endings.to_original(source, found.edits, None))


def _find(text: str, source: Source, spots: Sequence[Spot], edited: Edited) -> Found:
    found, page = Found([], []), cache(lambda: Page(source, ()))
    for spot in spots:
        search = Search(text, spot, edited.reach, page)
        sides = search.bounds()
        reading = _taken_back(search, *sides) or _pointed_at(search, *sides)
        at, code = reading or _between(search, *sides)
        guards.check_jump(search, at, edited.size)
        if code != "left_out":
            guards.check_place(search, at, sides[0])
            found.edits.append(Edit(at, at + len(spot.new), spot.old))
        if code:
            found.liberties.append(Liberty(code, _SAID[code], source.path, line=source.number(at)))
    found.edits.sort(key=lambda edit: edit.start)  # their functions may have changed places
    if any(edit.end > later.start for edit, later in pairwise(found.edits)):
        raise stuck(EDITED)
    return found


def _taken_back(search: Search, above: Bound, below: Bound) -> _Reading | None:
    """The old lines stand between the two sides again."""
    start, end, old = above.at, below.at, search.spot.old
    if start is None or end != start + len(old) or not search.text.startswith(old, start):
        return None
    if above.rivals or below.rivals:
        raise stuck(TWINNED)
    guards.check_taken_back(search, start)
    return _Reading(start, "left_out")


def _pointed_at(search: Search, above: Bound, below: Bound) -> _Reading | None:
    """The edit's lines stand next to both sides, or to one."""
    new, start, end = search.spot.new, above.at, below.at
    if start is not None and end is not None and start > end:
        raise stuck(EDITED)
    pointed = {start, None if end is None else end - len(new)}
    places = [at for at in pointed if at is not None and search.stands(new, at)]
    if not places:
        return None
    if len(places) > 1:
        raise stuck(TWINNED if new else EDITED)
    (at,) = places
    guards.check_rivals(search, at, above, below)
    if len(pointed) == 1:
        return _Reading(at, None)
    guards.check_lost_side(search, at, is_above=at != start)
    return _Reading(at, "one_side")


def _between(search: Search, above: Bound, below: Bound) -> _Reading:
    """They have always stood once, and each side has only been reformatted or pushed away."""
    places = search.places(search.spot.new) if search.spot.is_alone else []
    if len(places) != 1 or above.is_copied or below.is_copied:
        raise stuck(EDITED)
    start, end = places[0], places[0] + len(search.spot.new)
    has_above = search.has_restyled(True, start) if above.at is None else above.at < start
    has_below = search.has_restyled(False, end) if below.at is None else below.at > end
    if not (has_above and has_below):
        raise stuck(EDITED)
    guards.check_near_misses(search, above, below)
    return _Reading(start, "loose_match")


def _plain(spot: Spot) -> Spot:
    """As the placer reads text: LF after every line, and no byte order mark."""
    return spot._replace(
        new=Source(spot.new).text,
        old=Source(spot.old).text,
        above=spot.above._replace(text=Source(spot.above.text).text),
        below=spot.below._replace(text=Source(spot.below.text).text),
        heads=[head.removeprefix(BOM) for head in spot.heads],
        gone=[line.removeprefix(BOM).removesuffix("\r") for line in spot.gone],
    )
