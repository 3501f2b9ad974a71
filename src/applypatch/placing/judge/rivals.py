"""Guard: nothing as plausible as the reading gives another file.

A rival is the hunk's result, which says that it has been applied, or a near miss, which says that
it is stale. Similarity finds rivals. It never chooses a place.
"""

from collections.abc import Iterator, Sequence

from ...values.remedies import Remedy
from .. import blocks, compare, guides
from ..compare import FORMS, depth_of, fold, indent_of, resembles
from ..page import Page
from ..readings import Miss, Proposal, Span
from ..rules import REPAIRS
from ..runs import Pair, pairs_of
from .case import Case

_REACH = 2000  # lines searched for a near miss, on either side of the place
_MOST_TRIED = 300  # similar lines


def find(case: Case, proposal: Proposal) -> Miss | None:
    (start,), codes = proposal.starts, {taken.code for taken in proposal.liberties}
    if not proposal.size:
        return None
    pairs = pairs_of(case.page, proposal.hunk, start)
    is_repaired = not REPAIRS.isdisjoint(codes)
    if miss := _outside_guide(case, proposal):
        return miss
    if "out_of_order" in codes and not (case.guide is not None or _is_pinned(proposal)):
        return Miss("no_context", "the hunk is out of file order, and needs more context", (start,))
    if not is_repaired and all(pair.quoted == pair.real for pair in pairs):
        return None
    span = _scope(case, start)
    return _result(case, pairs, start, span, is_repaired) or _stale(
        case, pairs, start, span, is_repaired
    )


def why_missing(case: Case) -> Miss:
    """The miss for a hunk that fits nowhere."""
    page, sent = case.page, case.sent
    span = case.block or (0, len(page))
    done = page.find(sent.result, span=span) if compare.distinctive(sent.result) else ()
    if len(done) == 1 and _is_that_place(case, done[0]):
        return _already(done[0])
    return Miss("no_match", "the quoted lines are not in the file", region=case.block)


def _is_pinned(proposal: Proposal) -> bool:
    return proposal.hunk.is_landmark or bool(compare.distinctive(proposal.hunk.quoted))


def _scope(case: Case, start: int) -> Span:
    """Where the hunk could have been meant to go."""
    for span in (case.block, case.window):
        if span and span[0] <= start < span[1]:
            return span
    return 0, len(case.page)


def _outside_guide(case: Case, proposal: Proposal) -> Miss | None:
    """A guide may be merely above its hunk, unless its own block shows that it was meant."""
    page, sent, guide, (start,) = case.page, case.sent, case.guide, proposal.starts
    if guide is None or sent.is_landmark or start <= guide < start + proposal.size:
        return None
    if start < guide and not compare.distinctive(sent.marked(" ")):
        return guides.elsewhere(page, guide, start)
    block = case.block
    if not block or block[0] <= start < block[1] or _names_its_own_block(page, guide, start):
        return None
    if compare.distinctive(sent.result) and (done := page.find(sent.result, span=block)):
        is_done = len(done) == 1 and _is_that_place(case, done[0])
        return _already(done[0]) if is_done else guides.elsewhere(page, guide, start)
    keys = set(map(fold, page.lines(guide + 1, min(block[1] - guide - 1, _REACH))))
    is_bare = not compare.distinctive(sent.result) and blocks.is_in_sibling(page, guide, start)
    if is_bare or _holds_most(keys, compare.distinctive(sent.quoted)):
        return guides.elsewhere(page, guide, start)
    return None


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


def _result(case: Case, pairs: list[Pair], start: int, span: Span, repaired: bool) -> Miss | None:
    """The hunk's result stands in the file, matched at least as well as its quoted lines are."""
    page, result, end = case.page, case.sent.result, start + len(pairs)
    if result == case.sent.quoted:
        return None
    if not compare.distinctive(result):
        return _bare_deletion(case, pairs, start)
    form = compare.strictest([pair.quoted for pair in pairs], [pair.real for pair in pairs])
    # Context alone stands wherever the hunk fits, so it counts only where it fits better.
    leaves_a_trace = repaired or bool(compare.distinctive(case.sent.marked("+")))
    span = min(span[0], start - len(result)), max(span[1], end + len(result))
    for stricter in FORMS[: FORMS.index(form) + leaves_a_trace]:
        for done in page.find(result, stricter, span)[: len(pairs) + 2]:
            is_inside = start <= done and done + len(result) <= end
            if is_inside and (stricter is not str or len(result) < len(pairs)):
                continue
            overlaps = done < end and start < done + len(result)
            if (overlaps and case.sent.marked("+")) or _is_only(case, done):
                return _already(done)
            return _doubted(start, f"what they would become stands at line {done + 1}", done, case)
    return None


def _bare_deletion(case: Case, pairs: list[Pair], start: int) -> Miss | None:
    """It leaves no trace. Sent twice, it would take a twin of its lines from another depth."""
    worded = [pair for pair in pairs if compare.is_distinctive(pair.real)]
    if case.adds_words or case.guide is not None or not case.sent.marked("-"):
        return None
    if len(worded) >= 3 or any(pair.is_level for pair in worded or pairs):
        return None
    return _doubted(start, "nothing else shows that these are the ones to remove", start, case)


def _stale(case: Case, pairs: list[Pair], start: int, span: Span, repaired: bool) -> Miss | None:
    """Lines at the quoted depth are nearly the hunk's, so its own have probably been edited."""
    if not repaired and all(pair.is_level for pair in pairs if pair.real.strip()):
        return None
    quoted = case.sent.quoted
    span = max(span[0], start - _REACH), min(span[1], start + len(pairs) + _REACH)
    for near in _near_misses(case.page, quoted, span):
        if near != start or (repaired and _changes_removed_line(case, near)):
            if repaired and _is_same_place(case, pairs, start, near):
                continue
            return _doubted(start, f"lines at line {near + 1} are nearly them", near, case)
    return None


def _changes_removed_line(case: Case, near: int) -> bool:
    rows = [row for row in case.sent.rows if row[0] != "+"]
    lines = case.page.lines(near, len(rows))
    return any(r[0] == "-" and fold(r[1:]) != fold(x) for r, x in zip(rows, lines, strict=True))


def _is_same_place(case: Case, pairs: list[Pair], start: int, near: int) -> bool:
    """Whether a near miss lies within a repaired reading, and has its removed lines intact."""
    is_inside = start <= near and near + len(case.sent.quoted) <= start + len(pairs)
    return is_inside and not _changes_removed_line(case, near)


def _near_misses(page: Page, quoted: Sequence[str], span: Span) -> Iterator[int]:
    """Where the lines stand at the quoted depth, but for one that only resembles its own."""
    from rapidfuzz import fuzz, process

    keys = list(map(fold, quoted))
    k = max(range(len(keys)), key=lambda n: len(keys[n]))
    indent = indent_of(quoted[k])
    lines = enumerate(page.lines(span[0] + k, span[1] - span[0] - len(keys) + 1), span[0])
    level = {n: line.strip()[:300] for n, line in lines if indent_of(line) == indent}
    alike = process.extract(keys[k][:300], level, scorer=fuzz.ratio, limit=_MOST_TRIED)
    for _, _, start in alike:
        pairs = map(Pair, quoted, page.lines(start, len(keys)))
        changed = [pair for pair in pairs if pair.quoted.rstrip() != pair.real.rstrip()]
        if len(changed) == 1 and changed[0].is_level:
            old, new = map(fold, changed[0])
            if old != new and resembles(old, new):
                yield start


def _is_only(case: Case, done: int) -> bool:
    return len(case.page.find(case.sent.result)) == 1 and _is_that_place(case, done)


def _is_that_place(case: Case, done: int) -> bool:
    """Whether the result at `done` is this hunk's own doing, and not just lines like its."""
    sent = case.sent
    removed, added = (compare.distinctive(sent.marked(mark)) for mark in "-+")
    if sent.quoted == sent.result:
        return False
    if not added and not sent.rows[0][0] == sent.rows[-1][0] == " ":
        return False  # context shows a deletion only if it stands on both sides
    span = case.block or (max(done - _REACH, 0), done + _REACH)
    size, likeness = len(sent.quoted), compare.likeness(sent.quoted, sent.result)
    for near in _near_misses(case.page, sent.quoted, span):
        is_apart = near + size <= done or near >= done + len(sent.result)
        if is_apart and compare.likeness(sent.quoted, case.page.lines(near, size)) > likeness:
            return False
    is_kin = any(resembles(old, new) for old in removed[:20] for new in added[:20])
    return is_kin or len(added) > 2 or bool(compare.distinctive(sent.marked(" ")))


def _already(done: int) -> Miss:
    return Miss("already_applied", "the change is there already", (done,))


def _doubted(start: int, why: str, rival: int, case: Case) -> Miss:
    message = f"the quoted lines fit only loosely, at line {start + 1}, and {why}"
    region = rival, rival + len(case.sent.quoted)
    return Miss("no_match", message, (start,), region, Remedy("quote_exactly"))
