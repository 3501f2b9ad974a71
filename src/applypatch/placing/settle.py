"""From every reading that the rules propose to the one that was meant, or to a miss."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from ..values.liberties import Liberty
from ..values.patch import Hunk
from ..values.remedies import Remedy
from . import additions, blocks, choice, compare, guides, order
from .choice import CHOOSERS, STRICT_CHOOSERS, Choice, Chooser
from .exact import edits_of
from .fitting import fit, requoted
from .judge import Case, judge, why_missing
from .order import Proposals
from .page import Page
from .readings import Miss, Proposal, Reading, Span
from .rules import RULES, STRICT_RULES, Rule, may_repair
from .rules.limits import Unpinned
from .runs import Pair, pairs_of

Outcome = Reading | Miss | None  # None for a landmark that has several places

_OUT_OF_ORDER = Liberty("out_of_order", "the hunk is out of file order")
_SHARES_LINES = Liberty("out_of_order", "the hunk shares lines with the hunk before it")
_IDLE = Liberty("idle_hunk", "the hunk does not fit, but changes nothing and was left out")


class Mode(NamedTuple):
    rules: Sequence[Rule]
    choosers: Sequence[Chooser]
    barred: Sequence[Liberty]
    """The liberties that refuse a hunk, of those that no rule or chooser proposes."""


_TOLERANT = Mode(RULES, CHOOSERS, ())
_STRICT = Mode(STRICT_RULES, STRICT_CHOOSERS, (_OUT_OF_ORDER, _SHARES_LINES, _IDLE))


def settle(page: Page, hunks: Sequence[Hunk], strict: bool) -> list[Outcome]:
    mode = _STRICT if strict else _TOLERANT
    proposed = [_propose(page, hunk, mode.rules, len(hunks) == 1) for hunk in hunks]
    proposals = {n: one for n, one in enumerate(proposed) if isinstance(one, Proposal)}
    placed = {n: proposal for n, proposal in proposals.items() if proposal.starts}
    in_order = order.narrow(placed)
    proposals |= order.narrow_unordered(page, placed) if in_order is None else in_order
    proposals = _chosen(page, proposals, mode.choosers, in_order is not None)
    if in_order is None:
        proposals = _with_disorder_named(proposals)
    last_change = max((n for n, hunk in enumerate(hunks) if hunk.quoted != hunk.result), default=-1)
    adds_words = any(compare.distinctive(hunk.marked("+")) for hunk in hunks)
    off = _misindented(page, proposals)
    outcomes: list[Outcome] = []
    for n, (hunk, miss) in enumerate(zip(hunks, proposed, strict=True)):
        guide, window = _guide(page, proposals, n), _window(page, proposals, n)
        case = Case(page, hunk, guide, window, off, adds_words)
        outcome = miss if isinstance(miss, Miss) else _outcome(case, proposals[n])
        if isinstance(outcome, Miss) and outcome.code == "no_context" and not outcome.region:
            outcome = outcome._replace(region=case.block)
        # A hunk that changes nothing can only guide, and only a landmark above a change does.
        is_idle = hunk.quoted == hunk.result and (n > last_change or not hunk.is_landmark)
        if isinstance(outcome, Miss) and is_idle and last_change >= 0 and _IDLE not in mode.barred:
            outcome = Reading(Hunk(()), 0, (_IDLE,))
        elif isinstance(outcome, Reading):
            for taken in set(outcome.liberties).intersection(mode.barred):
                outcome = Miss("strict", taken.message, proposals[n].starts)
        outcomes.append(outcome)
    return outcomes


def _propose(page: Page, hunk: Hunk, rules: Sequence[Rule], alone: bool) -> Proposal | Miss:
    """What the first rule proposes that finds a place where the hunk's guides allow one."""
    marks = guides.marks_of(page, hunk)
    if isinstance(marks, Miss):
        return marks
    if not hunk.quoted:
        return additions.propose(page, hunk, marks, alone)
    stray = None  # a place that the guides do not allow
    for rule in rules:
        if rule.repair and (stray is not None or not may_repair(hunk)):
            break
        try:
            found = [proposal for proposal in rule.propose(page, hunk) if proposal.starts]
        except Unpinned:
            break
        kept = [one for one in (guides.allowed(page, one, marks) for one in found) if one.starts]
        if kept and not rule.repair:
            return kept[0]
        if kept and rule.repair:
            if len({_edits(page, proposal) for proposal in kept}) > 1:
                break
            return kept[-1]._replace(liberties=(rule.repair,))
        if found and stray is None and not rule.repair:
            stray = found[0].starts[-1 if hunk.at_end else 0]
    if stray is None:
        return Proposal(hunk, (), marks=marks)
    if marks and not hunk.at_end:
        return guides.elsewhere(page, marks[0], stray)
    message = "the lines are in the file but do not end it, as the hunk says that they do"
    return Miss("no_match", message, region=(stray, stray + len(hunk.quoted)))


def _edits(page: Page, proposal: Proposal) -> object:
    start = proposal.starts[0]
    return tuple(edits_of(requoted(page, proposal.hunk, start), page.offset(start)))


def _chosen(
    page: Page, proposals: Proposals, choosers: Sequence[Chooser], in_order: bool
) -> Proposals:
    """Choose for each hunk, from the top. One that no rule can choose for keeps its places."""
    chosen, floor = dict(proposals), 0
    for n, proposal in proposals.items():
        if len(proposal.starts) > 1 and proposal.between(floor):
            chosen[n] = proposal._replace(starts=proposal.between(floor))
        if len(chosen[n].starts) > 1:
            picks = (chooser(Choice(page, chosen, n)) for chooser in choosers)
            chosen[n] = next(filter(None, picks), chosen[n])
        if in_order and proposal.starts:
            floor = chosen[n].starts[0] + proposal.size
    for n, proposal in proposals.items():
        if not proposal.starts and not proposal.size:  # added lines with only a line number
            starts = choice.stated_starts(chosen, n)
            if len(starts) == 1 and 0 <= starts[0] <= len(page):
                chosen[n] = proposal.at(starts[0])
    return chosen


def _with_disorder_named(proposals: Proposals) -> Proposals:
    named, above = dict(proposals), None
    for n, proposal in proposals.items():
        if len(proposal.starts) == 1:
            (start,) = proposal.starts
            if above and start < above.starts[0] + above.size:
                shares = start + proposal.size > above.starts[0]
                named[n] = proposal.at(start, _SHARES_LINES if shares else _OUT_OF_ORDER)
            above = proposal
    return named


def _misindented(page: Page, proposals: Proposals) -> list[Pair]:
    """One pair for each way in which a placed hunk's indentation differs from the file's."""
    placed = [one for one in proposals.values() if len(one.starts) == 1]
    pairs = (pair for one in placed for pair in pairs_of(page, one.hunk, one.starts[0]))
    off = (pair for pair in pairs if pair.real.strip() and not pair.is_level)
    return list({tuple(map(compare.indent_of, pair)): pair for pair in off}.values())[:100]


def _outcome(case: Case, proposal: Proposal) -> Outcome:
    hunk, starts = proposal.hunk, proposal.starts
    if len(starts) > 1:
        return None if hunk.is_landmark else _ambiguous(starts)
    if starts:
        reading = fit(case.page, proposal, case.off)
        if isinstance(reading, Reading) and proposal.marks and not (proposal.size or hunk.at_end):
            reading = additions.under_anchor(case.page, reading)
        return judge(case, proposal, reading)
    if proposal.size:
        return why_missing(case)
    return Miss("no_context", f"line {hunk.line} is no certain place", remedy=Remedy("quote"))


def _ambiguous(starts: Sequence[int]) -> Miss:
    return Miss("ambiguous", f"the lines fit {len(starts)} places", starts)


def _guide(page: Page, proposals: Proposals, n: int) -> int | None:
    """The line that hunk `n`'s anchor or landmark names: the nearest above its place."""
    proposal, above = proposals.get(n), proposals.get(n - 1)
    starts = proposal.starts if proposal else ()
    if proposal and proposal.marks:
        if not starts:
            return proposal.marks[0] if len(proposal.marks) == 1 else None
        last = starts[0] + max(proposal.size, 1) - 1
        return proposal.marks[max(bisect_right(proposal.marks, last) - 1, 0)]
    if not (above and above.hunk.is_landmark and above.starts):
        return None
    start = (above.between(0, starts[0])[-1:] or above.starts)[0] if starts else above.starts[0]
    return blocks.head_among(page, start, start + above.size)


def _window(page: Page, proposals: Proposals, n: int) -> Span:
    """Where file order would have hunk `n`: from the hunk before it to the hunk after it."""
    above, below = proposals.get(n - 1), proposals.get(n + 1)
    low = above.starts[0] if above and above.starts else 0
    high = below.starts[-1] + below.size if below and below.starts else len(page)
    return low, high
