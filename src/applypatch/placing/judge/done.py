"""When a hunk's result, found in the file, shows that the hunk has been applied already.

A sender who is told so leaves the hunk out. So it is said only of the hunk's own place.
"""

from .. import compare
from ..compare import resembles
from ..readings import Miss
from .case import Case
from .near import around, near_misses

_KIN_IN_A_BLOCK = 50  # percent; in the block that a guide names, less likeness will do


def why_missing(case: Case) -> Miss:
    """The miss for a hunk that fits nowhere."""
    miss = applied(case)
    return miss or Miss("no_match", "the quoted lines are not in the file", region=case.block)


def applied(case: Case) -> Miss | None:
    """The result stands just once where the hunk could go, and is the hunk's own doing."""
    result = case.sent.result
    done = case.page.find(result, span=case.block) if compare.distinctive(result) else ()
    return already(done[0]) if len(done) == 1 and _is_own_doing(case, done[0]) else None


def already(done: int) -> Miss:
    return Miss("already_applied", "the change is there already", (done,))


def _is_own_doing(case: Case, done: int) -> bool:
    sent = case.sent
    removed, added = (compare.distinctive(sent.marked(mark)) for mark in "-+")
    if sent.quoted == sent.result:
        return False
    only_deletes = set(added) <= set(removed) and len(added) < max(len(removed), 1)
    if only_deletes and not sent.rows[0][0] == sent.rows[-1][0] == " ":
        return False  # context shows a deletion only if it stands on both sides
    span = around(case.block or (0, len(case.page)), done, len(sent.result))
    size, likeness = len(sent.quoted), compare.likeness(sent.quoted, sent.result)
    for near in near_misses(case.page, sent.quoted, span):
        is_apart = near + size <= done or near >= done + len(sent.result)
        if is_apart and compare.likeness(sent.quoted, case.page.lines(near, size)) > likeness:
            return False
    is_kin = any(resembles(old, new) for old in removed[:20] for new in added[:20])
    is_kin = is_kin or (case.block is not None and likeness >= _KIN_IN_A_BLOCK)
    return is_kin or len(added) > 2 or bool(compare.distinctive(sent.marked(" ")))
