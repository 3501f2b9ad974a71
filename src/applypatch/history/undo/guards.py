"""The guards of a hunk, put to the place of an edit that is to be undone.

It has no rival, no line changes block, and nothing is written twice. The placer's judge can only
look at the file as it is. These also know what stood only once when the patch was applied.
"""

from collections import Counter

from ...placing import blocks
from ...placing.compare import depth_of, distinctive, resembles
from ...placing.page import Page
from ...placing.runs import solid
from ...values.edits import line_start, skip_lines
from ...values.errors import PatchError, refusal
from ...values.text import BOM, count_lines, lines_of
from ..spots import HEADS_REACH, heads_at
from .search import Bound, Search

_NEAR = 3  # lines on either side, among which a removed line would be a double

EDITED = "the lines that the patch changed have been edited since"
TWINNED = "the lines that the patch changed can no longer be told from lines like them"
_PUT_BACK = "a line that the patch removed has been put back since, and would stand twice"
_ORPHANED = "lines have been added since to a block that the patch opened or changed"


def stuck(why: str) -> PatchError:
    return refusal("overlap", why)


def check_place(search: Search, at: int, above: Bound) -> None:
    """The guards that hold however the place was found."""
    if above.at is not None and above.at < at:
        _check_lines_put_above(search.page(), above.at, at)
    _check_heads(search, at)
    _check_structure(search, at)
    _check_doubles(search, at)


def check_rivals(search: Search, at: int, above: Bound, below: Bound) -> None:
    """Where its context has been copied, more than the longer match must speak for a place."""
    new = search.spot.new
    sides = [side for side, edge in ((above, at), (below, at + len(new))) if side.at == edge]
    is_settled = any(not side.rivals if len(sides) == 2 else not side.is_copied for side in sides)
    rivals = {*above.rivals, *(end - len(new) for end in below.rivals)} - {at}
    if not is_settled or (new and any(search.stands(new, rival) for rival in rivals)):
        raise stuck(TWINNED)
    if search.spot.is_alone and not search.has_all_context(at, at + len(new)):
        # A twin with a neighbour that this place lacks may be the one that was copied.
        own = search.neighbours(at)
        if any(search.neighbours(twin) - own for twin in search.places(new)):
            raise stuck(TWINNED)


def check_jump(search: Search, at: int, size: int) -> None:
    """Lines that have left one end of the file for the other have moved, or are a copy.

    So their block's head or all of their context must have come along. `size` is the text's as the
    patch left it, or 0 if that is not known.
    """
    spot = search.spot
    further_down = at - spot.at
    nearer_end = size - spot.at - (len(search.text) - at)
    jump = max(min(further_down, nearer_end), min(-further_down, -nearer_end))
    if not size or jump <= min(len(spot.above.text), len(spot.below.text)):
        return
    has_heads = spot.heads and not search.missing_heads(at)
    if not (
        has_heads or any(search.has_all_context(at, at + len(it)) for it in (spot.new, spot.old))
    ):
        raise stuck(TWINNED)


def check_near_misses(search: Search, above: Bound, below: Bound) -> None:
    """A like line next to either side may be the edit's own, as someone has edited it."""
    text, own = search.text, distinctive(lines_of(search.spot.new))
    beside = [] if above.at is None else [_first_line(text, above.at)]
    beside += [] if below.at is None else [text[line_start(text, below.at, 1) : below.at]]
    if any(resembles(one, other) for one in (own[0], own[-1]) for other in distinctive(beside)):
        raise stuck(EDITED)


def check_lost_side(search: Search, at: int, is_above: bool) -> None:
    """A side that no longer points here must still have the lines that told the edit from twins."""
    spot = search.spot
    tie = (spot.above if is_above else spot.below).tie
    if not search.has_context(tie, is_above, at if is_above else at + len(spot.new)):
        raise stuck(EDITED)
    lines = search.context(tie, is_above)
    both = lines + spot.new if is_above else spot.new + lines
    if tie <= count_lines(lines) and len(search.places(both)) > 1:
        raise stuck(TWINNED)


def check_taken_back(search: Search, at: int) -> None:
    """The old lines stand here again. If the new ones also stand somewhere, these may be a copy."""
    spot = search.spot
    if any(map(search.lines_like, search.missing_heads(at))):
        raise stuck(TWINNED)
    above, below = search.context(spot.above.tie, True), search.context(spot.below.tie, False)
    for place in search.places(above + spot.new + below):
        start, end = place + len(above), place + len(above + spot.new)
        if search.has_context(spot.above.tie, True, start) and search.has_context(
            spot.below.tie, False, end
        ):
            raise stuck(TWINNED)


def _check_lines_put_above(page: Page, start: int, at: int) -> None:
    """They may have begun another block, which ends as the edited one did."""
    head = next(blocks.enclosing(page, page.text_from(page.line_at(at))), -1)
    if page.line_at(start) <= head < page.line_at(at):
        raise stuck(EDITED)


def _check_heads(search: Search, at: int) -> None:
    """The edit's block may have been renamed. If it is still in the file, it must be this one.

    Or else the edit has left it with all of its context, as when a function is split in two.
    """
    heads = [it for head in search.missing_heads(at) for it in search.lines_like(head)]
    if not heads:
        return
    spot, page, end = search.spot, search.page(), at + len(search.spot.new)
    if not search.has_all_context(at, end):
        raise stuck(EDITED)
    moved = range(page.line_at(at) - len(search.above), page.line_at(end) + len(search.below))
    known = set(distinctive([*search.above, *lines_of(spot.new + spot.old), *search.below]))
    for head in map(page.line_at, heads):
        left = (page.line(n) for n in range(head, blocks.end_of(page, head)) if n not in moved)
        if not known.isdisjoint(distinctive(left)):
            raise stuck(EDITED)


def _check_structure(search: Search, at: int) -> None:
    """Neither end may run into another line, and the next line must keep its parent."""
    spot, end = search.spot, at + len(search.spot.new)
    was_first, was_last = spot.old.startswith(BOM), spot.old[-1:] not in ("", "\n")
    if (was_first and at) or (was_last and end < len(search.text)):
        raise stuck(EDITED)
    now, then = _first_line(search.text, end), _first_line(spot.below.text, 0)
    new, old = solid(lines_of(spot.new)), solid(lines_of(spot.old))
    if now != then and not blocks.leave_same_open(new, old, depth_of(now)):
        raise stuck(_ORPHANED)


def _check_doubles(search: Search, at: int) -> None:
    """No removed line has come back nearby or, if it was the only one, in the same block."""
    spot, text, end = search.spot, search.text, at + len(search.spot.new)
    up, down = (min(_NEAR, len(lines) or _NEAR) for lines in (search.above, search.below))
    near = text[line_start(text, at, up) : at] + text[end : skip_lines(text, end, down)]
    fresh = Counter(distinctive(lines_of(near))) - Counter(distinctive(search.above + search.below))
    removed = distinctive(lines_of(spot.old))
    if not fresh.keys().isdisjoint(removed):
        raise stuck(_PUT_BACK)
    if _is_doubled_at_a_seam(search, at):
        raise stuck(_PUT_BACK)
    for line in spot.gone:
        for there in search.places(line + "\n"):
            one, other = (heads_at(text, it, depth_of(line), HEADS_REACH) for it in (at, there))
            if one == other or (len(removed) > 1 and search.places(spot.old)):
                raise stuck(_PUT_BACK)


def _is_doubled_at_a_seam(search: Search, at: int) -> bool:
    """Even a bracket counts, if it has come to stand right beside the edit and matches its end."""
    text, end, old = search.text, at + len(search.spot.new), lines_of(search.spot.old)
    above, below = text[line_start(text, at, 1) : at], text[end : skip_lines(text, end, 1)]
    is_new_above = not search.has_context(min(2, len(search.above)), True, at)
    is_new_below = not search.has_context(min(2, len(search.below)), False, end)
    fresh = [above] * is_new_above + [below] * is_new_below
    return any(line.strip() and line in (*old[:1], *old[-1:]) for line in fresh)


def _first_line(text: str, at: int) -> str:
    """The first with any text, from a position on."""
    while at < len(text):
        start, at = at, skip_lines(text, at, 1)
        if line := text[start:at].rstrip():
            return line
    return ""
