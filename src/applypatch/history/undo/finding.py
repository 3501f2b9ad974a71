"""Finding a patch's lines in a file that has been edited since, or refusing to.

The lines above an edit and those below each point at a place. Where they agree, the reading is
literal. Where only one still points at the edit's lines, it is a liberty.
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
from ...values.text import BOM
from ..record import Edited
from ..spots import Spot
from . import guards
from .guards import EDITED, TWINNED, stuck
from .search import Bound, Search


class Found(NamedTuple):
    edits: list[Edit]
    """Those that take the patch back."""
    loose: list[int]
    """The numbers of the lines that were found from one side only."""
    taken_back: list[int]
    """The numbers of those at which a change has been taken back by hand."""


def find_again(text: str, edited: Edited, path: str) -> Found:
    if edited.reach and abs(len(text) - edited.size) > edited.reach // 2:
        raise stuck("the file is large, and has changed too much to find the patch's lines in")
    try:
        return _find(text, Source(text, path, literal=True), edited.spots, edited.reach)
    except PatchError:
        # It may have been saved since with other line endings, or a byte order mark.
        source, spots = Source(text, path), list(map(_plain, edited.spots))
        if (source.text == text and spots == edited.spots) or any(s.old == s.new for s in spots):
            raise
    found = _find(source.text, source, spots, edited.reach)
    return found._replace(edits=endings.to_original(source, found.edits, None))


def _find(text: str, source: Source, spots: Sequence[Spot], reach: int | None) -> Found:
    found, page = Found([], [], []), cache(lambda: Page(source, ()))
    for spot in spots:
        search = Search(text, spot, reach, page)
        above, below = search.bounds()
        if (at := _taken_back(search, above, below)) is not None:
            found.taken_back.append(source.number(at))
            continue
        at, is_loose = _place(search, above, below)
        guards.check_place(search, at)
        found.edits.append(Edit(at, at + len(spot.new), spot.old))
        if is_loose:
            found.loose.append(source.number(at))
    found.edits.sort(key=lambda edit: edit.start)  # their functions may have changed places
    if any(edit.end > later.start for edit, later in pairwise(found.edits)):
        raise stuck(EDITED)
    return found


def _taken_back(search: Search, above: Bound, below: Bound) -> int | None:
    """Where the old lines stand again, if they do."""
    start, end, old = above.at, below.at, search.spot.old
    if start is None or end != start + len(old) or not search.text.startswith(old, start):
        return None
    if above.rivals or below.rivals:
        raise stuck(TWINNED)
    guards.check_taken_back(search, start)
    return start


def _place(search: Search, above: Bound, below: Bound) -> tuple[int, bool]:
    """Where the edit's lines stand, and whether only one side says so."""
    new, start, end = search.spot.new, above.at, below.at
    if start is not None and end is not None and start > end:
        raise stuck(EDITED)
    pointed = {start, None if end is None else end - len(new)}
    places = [at for at in pointed if at is not None and search.stands(new, at)]
    if len(places) != 1:
        raise stuck(TWINNED if places and new else EDITED)
    (at,), is_loose = places, len(pointed) > 1
    guards.check_rivals(search, at, above, below)
    if is_loose:
        guards.check_lost_side(search, at, is_above=at != start)
    if start is not None and start < at:
        guards.check_lines_put_above(search.page(), start, at)
    return at, is_loose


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
