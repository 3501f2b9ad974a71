"""Guard: nothing as plausible as the reading gives another file.

Similarity finds rivals. It never chooses among the places that fit.
"""

from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from ...values.patch import Hunk
from ...values.remedies import Remedy
from .. import compare
from ..compare import FORMS, fold, indent_of
from ..readings import Miss, Proposal, Span
from ..rules import REPAIRS, RULES, may_repair
from ..rules.limits import Unpinned
from ..runs import Pair, pairs_of
from .case import Case
from .done import already
from .near import around, near_misses


class Claim(NamedTuple):
    """A proposal with one place, and how well it fits there."""

    case: Case
    proposal: Proposal
    start: int
    pairs: list[Pair]
    scope: Span
    """Where the hunk could have been meant to go."""

    def took(self, *codes: str) -> bool:
        return any(taken.code in codes for taken in self.proposal.liberties)

    @property
    def is_doubtful(self) -> bool:
        """Whether it was repaired or is spaced otherwise, as a twin of it might be too."""
        is_plain = all(pair.quoted.rstrip() == pair.real.rstrip() for pair in self.pairs)
        return self.took(*REPAIRS) or not is_plain

    def doubted(self, why: str, rival: int) -> Miss:
        how = "fit only loosely," if self.is_doubtful else "fit"
        message = f"the quoted lines {how} at line {self.start + 1}, but {why}"
        region = rival, rival + len(self.case.sent.quoted)
        return Miss("no_match", message, (self.start,), region, Remedy("quote_exactly"))


def find(case: Case, proposal: Proposal) -> Miss | None:
    (start,) = proposal.starts
    spans = (span for span in (case.block, case.window) if span and span[0] <= start < span[1])
    pairs = pairs_of(case.page, proposal.hunk, start)
    claim = Claim(case, proposal, start, pairs, next(spans, (0, len(case.page))))
    rivals = (
        _any_place,
        _its_result,
        _its_result_misquoted,
        _its_absence,
        _near_miss,
        _removed_twin,
        _another_repair,
        _moved_twin,
    )
    return next(filter(None, (rival(claim) for rival in rivals)), None)


def _any_place(claim: Claim) -> Miss | None:
    """Brackets and blanks are everywhere: out of file order, they pin nothing."""
    case, hunk = claim.case, claim.proposal.hunk
    is_pinned = case.guide is not None or hunk.is_landmark or compare.distinctive(hunk.quoted)
    if is_pinned or not claim.took("out_of_order"):
        return None
    return Miss("no_context", "it is out of file order, and needs more context", (claim.start,))


def _its_result(claim: Claim) -> Miss | None:
    """The hunk's result stands in the file, matched at least as well as its quoted lines are."""
    case, pairs, start = claim.case, claim.pairs, claim.start
    result, end, is_repaired = case.sent.result, start + len(pairs), claim.took(*REPAIRS)
    form = compare.strictest([pair.quoted for pair in pairs], [pair.real for pair in pairs])
    is_exact = form is str and not is_repaired and not claim.took("out_of_order", "line_offset")
    if is_exact or result == case.sent.quoted or not compare.distinctive(result):
        return None
    misquoted = {quoted: real for quoted, real in pairs if fold(quoted) != fold(real)}
    # A line that is misquoted here may be quoted rightly of the place where the result stands.
    results = [[misquoted.get(line, line) for line in result], *[result] * bool(misquoted)]
    # Context alone stands wherever the hunk fits, so it counts only where it fits better.
    leaves_a_trace = is_repaired or bool(compare.distinctive(case.sent.marked("+")))
    is_new = not set(compare.distinctive(case.sent.marked("+"))) <= set(map(fold, case.sent.quoted))
    span = min(claim.scope[0], start - len(result)), max(claim.scope[1], end + len(result))
    if form is str and not is_repaired:
        span = case.window
    for stricter in FORMS[: FORMS.index(form) + leaves_a_trace]:
        places = (case.page.find(lines, stricter, span)[: len(pairs) + 2] for lines in results)
        for done in chain.from_iterable(places):
            is_inside = start <= done and done + len(result) <= end
            if is_inside and not is_new and (stricter is not str or len(result) < len(pairs)):
                continue
            if done < end and start < done + len(result) and case.sent.marked("+"):
                return already(done)
            return claim.doubted(f"what they would become stands at line {done + 1}", done)
    return None


def _its_result_misquoted(claim: Claim) -> Miss | None:
    """The result stands in the file, and the misquoted line is nearer to the one there."""
    case, result = claim.case, claim.case.sent.result
    if claim.took("misquote") and compare.distinctive(case.sent.marked("+")):
        span = around(claim.scope, claim.start, len(result))
        for done in near_misses(case.page, result, span, compare.is_slight):
            if set(case.sent.marked("+")) <= set(case.page.lines(done, len(result))):
                return claim.doubted(f"what they would become stands at line {done + 1}", done)
    return None


def _its_absence(claim: Claim) -> Miss | None:
    """A bare deletion leaves no trace. Sent twice, it would take a twin from another depth."""
    case = claim.case
    if case.adds_words or compare.distinctive(case.sent.result) or not case.sent.marked("-"):
        return None
    solid = [pair for pair in claim.pairs if pair.real.strip()]
    worded = [pair for pair in solid if compare.is_distinctive(pair.real)]
    if not solid or len(worded) >= 3 or any(pair.is_level for pair in worded or solid):
        return None
    return claim.doubted("nothing else shows that these are the ones to remove", claim.start)


def _near_miss(claim: Claim) -> Miss | None:
    """Lines at the quoted depth are nearly the hunk's, so its own have probably been edited."""
    case, start = claim.case, claim.start
    if not (claim.is_doubtful or claim.took("same_block")):
        return None
    # Lines in one block are often alike, so an exact place there yields only to a close one.
    is_like = compare.resembles if claim.is_doubtful else compare.grew
    span = around(claim.scope, start, len(claim.pairs))
    for near in near_misses(case.page, case.sent.quoted, span, is_like):
        change = case.page.text_from(near + _lead(case.sent))
        is_here = change == case.page.text_from(start + _lead(claim.proposal.hunk))
        is_stale = claim.took(*REPAIRS - {"quotes"}) and _differs_in_removed_line(case, near)
        if is_stale or not (is_here or _fits_worse(claim, near)):
            return claim.doubted(f"those at line {near + 1} are nearly the same", near)
    return None


def _fits_worse(claim: Claim, near: int) -> bool:
    """Whether the claim's context is only a typo away from the file's, and the rival's is more."""

    def is_slight(pairs: list[Pair]) -> bool:
        return all(pair.quoted == pair.real or compare.is_slight(*pair) for pair in pairs)

    case, is_level = claim.case, all(pair.is_level for pair in claim.pairs)
    if not (claim.took("misquote", "quotes") and is_level and is_slight(claim.pairs)):
        return False
    rival = pairs_of(case.page, case.sent, near)
    return not (
        is_slight(rival) or (claim.took("misquote") and _differs_in_removed_line(case, near))
    )


def _differs_in_removed_line(case: Case, near: int) -> bool:
    rows = [row for row in case.sent.rows if row[0] != "+"]
    lines = case.page.lines(near, len(rows))
    return any(r[0] == "-" and fold(r[1:]) != fold(x) for r, x in zip(rows, lines, strict=True))


def _removed_twin(claim: Claim) -> Miss | None:
    """Only brackets tie the removed lines to this place, and they stand exactly in another."""
    case, removed = claim.case, claim.case.sent.marked("-")
    if not (claim.is_doubtful and removed) or compare.distinctive(case.sent.marked(" ")):
        return None
    for twin in case.page.find(removed, str, claim.scope)[: len(claim.pairs) + 1]:
        if not claim.start <= twin < claim.start + len(claim.pairs):
            return claim.doubted(f"the removed ones also stand at line {twin + 1}", twin)
    return None


def _another_repair(claim: Claim) -> Miss | None:
    """A later rule reads the hunk at its quoted depth, and makes the change elsewhere."""
    page, sent = claim.case.page, claim.case.sent
    if not claim.is_doubtful or sent.is_landmark or not may_repair(sent):
        return None
    here = claim.start + _lead(claim.proposal.hunk)
    for rule in RULES:
        with suppress(Unpinned):
            for other in rule.propose(page, sent) if rule.repair else ():
                for start in other.between(*claim.scope)[:1]:
                    is_level = all(p.is_level for p in pairs_of(page, other.hunk, start))
                    change = start + _lead(other.hunk)
                    if is_level and page.text_from(change) != page.text_from(here):
                        return claim.doubted(f"they could as well mean line {start + 1}", start)
    return None


def _lead(hunk: Hunk) -> int:
    """The number of context lines above the first change."""
    return next((n for n, row in enumerate(hunk.rows) if row[0] != " "), 0)


def _moved_twin(claim: Claim) -> Miss | None:
    """Other hunks show where lines of this depth really stand, and these lines stand there too."""
    case, lines = claim.case, [pair for pair in claim.pairs if compare.is_distinctive(pair.real)]
    if not (case.off and lines and lines[0].is_level) or claim.took(*REPAIRS):
        return None
    quoted, first = case.sent.quoted, lines[0].quoted
    depths = {indent_of(p.real) for p in case.off if indent_of(p.quoted) == indent_of(first)}
    for twin in case.page.find(quoted, span=claim.scope)[:100] if depths else ():
        if indent_of(case.page.line(twin + quoted.index(first))) in depths:
            why = f"the patch's indentation is off, so they could mean line {twin + 1}"
            return claim.doubted(why, twin)
    return None
