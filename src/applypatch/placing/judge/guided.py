"""Guard: a guide may be merely above its hunk, unless its own block shows that it was meant."""

from .. import blocks, compare
from ..compare import depth_of, fold
from ..guides import elsewhere
from ..page import Page
from ..readings import Miss, Proposal
from .case import Case
from .done import applied
from .near import REACH


def find(case: Case, proposal: Proposal) -> Miss | None:
    page, sent, guide, (start,) = case.page, case.sent, case.guide, proposal.starts
    if guide is None or sent.is_landmark or start <= guide < start + proposal.size:
        return None
    first = page.line(start)
    if start + proposal.size == guide and (blocks.is_comment(first) or first.lstrip()[:1] == "@"):
        return None
    if start < guide and not compare.distinctive(sent.marked(" ")):
        return (applied(case) if case.block else None) or elsewhere(page, guide, start)
    block = case.block
    if not block or block[0] <= start < block[1] or _names_its_own_block(page, guide, start):
        return None
    if not compare.distinctive(sent.result):
        # A small deletion leaves no trace, so it may have been made in the guide's block.
        is_traceless = not case.adds_words and len(compare.distinctive(sent.quoted)) < 3
        names_a_block = blocks.opens_block(page, guide)
        if is_traceless and names_a_block and blocks.is_in_sibling(page, guide, start):
            return elsewhere(page, guide, start)
    elif page.find(sent.result, span=block):
        return applied(case) or elsewhere(page, guide, start)
    keys = set(map(fold, page.lines(guide + 1, min(block[1] - guide - 1, REACH))))
    is_stale = _holds_most(keys, compare.distinctive(sent.quoted))
    return elsewhere(page, guide, start) if is_stale else None


def _names_its_own_block(page: Page, guide: int, start: int) -> bool:
    """Whether the hunk starts by quoting the head of a block as far out as the guide's."""
    first = page.text_from(start)
    is_as_far_out = depth_of(page.line(first)) <= depth_of(page.line(guide))
    return is_as_far_out and all(blocks.opens_block(page, n) for n in (first, guide))


def _holds_most(keys: set[str], quoted: list[str]) -> bool:
    """Whether `keys` has the quoted lines, but for one that changed or a few that are close."""
    missing = [line for line in quoted if line not in keys]
    if len(missing) == 1 and len(quoted) >= 3:
        return True
    if not quoted or len(missing) > min(max(2, len(quoted) // 3), 8):
        return False
    return all(any(compare.is_close(line, key) for key in keys) for line in missing)
