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
from .search import Search


class Found(NamedTuple):
    edits: list[Edit]
    """Those that take the patch back. A change that was taken back by hand needs none."""
    loose: list[int]
    """The numbers of the lines that were found from one side only."""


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
    edits, loose = _find(source.text, source, spots, edited.reach)
    return Found(endings.to_original(source, edits, None), loose)


def _find(text: str, source: Source, spots: Sequence[Spot], reach: int | None) -> Found:
    found, page = Found([], []), cache(lambda: Page(source, ()))
    for spot in spots:
        search, size = Search(text, spot, reach), len(spot.new)
        start, end = search.bounds()
        if start is not None and end is not None:
            if start > end:
                raise stuck(EDITED)
            if end - start == len(spot.old) and text.startswith(spot.old, start):
                guards.check_taken_back(search, start)
                continue
        pointed = {start, None if end is None else end - size}
        places = [at for at in pointed if at is not None and search.stands(spot.new, at)]
        if len(places) != 1:
            raise stuck(TWINNED if places and size else EDITED)
        (at,) = places
        if len(pointed) > 1:
            guards.check_lost_side(search, at, is_above=at != start)
            found.loose.append(source.number(at))
        if start is not None and start < at:
            guards.check_lines_put_above(page(), start, at)
        for check in (guards.check_heads, guards.check_structure, guards.check_doubles):
            check(search, at)
        found.edits.append(Edit(at, at + size, spot.old))
    if any(edit.end > later.start for edit, later in pairwise(found.edits)):
        raise stuck(EDITED)
    return found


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
