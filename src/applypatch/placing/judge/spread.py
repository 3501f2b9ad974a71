"""Guard: the slip that kept a hunk from matching does not spread to the lines that it adds."""

from itertools import accumulate

from ...values.remedies import Remedy
from .. import slips
from ..compare import fold, words_of
from ..fitting import slips_in
from ..readings import Miss, Proposal, Reading
from ..runs import Pair, pairs_of
from .case import Case

_AROUND = 3  # characters on either side that make a slip recognisable


def find(case: Case, proposal: Proposal, reading: Reading) -> Miss | None:
    added, real = reading.hunk.marked("+"), "\n".join(reading.hunk.quoted)
    unmarked = {case.sent.rows[n][1:] for n in case.sent.unmarked}
    for n, pair in enumerate(pairs_of(case.page, proposal.hunk, reading.start), reading.start):
        if pair.quoted != pair.real and pair.quoted.strip() and pair.quoted in unmarked:
            message = f"a line with no mark is not line {n + 1} exactly, so it may be a change"
        elif pair.quoted.strip() != pair.real.strip() and _spreads(pair, added, real):
            message = f"line {n + 1} is misquoted, and the added lines may share the slip"
        elif _lacks_its_comma(pair) and n + 1 in _insertion_points(reading):
            message = f"line {n + 1} has no comma, which the lines added after it would need"
        else:
            continue
        region = reading.start, reading.end
        return Miss("no_match", message, region=region, remedy=Remedy("quote_exactly"))
    return None


def _lacks_its_comma(pair: Pair) -> bool:
    return pair.quoted.rstrip().endswith(",") and not pair.real.rstrip().endswith(",")


def _insertion_points(reading: Reading) -> set[int]:
    """The lines of the file that have added lines straight above them."""
    marks = [row[0] for row in reading.hunk.rows]
    lines = accumulate((mark != "+" for mark in marks), initial=reading.start)
    return {line for line, mark in zip(lines, marks, strict=False) if mark == "+"}


def _spreads(pair: Pair, added: list[str], real: str) -> bool:
    """Whether the added lines hold something of the quoted line that the file does not."""
    slip = slips.slip_between(pair.quoted, pair.real)
    if added and slip and slips.is_shared(slip, added):
        return True
    quoted, new = pair.quoted.strip(), "\n".join(added)
    if fold(quoted) != fold(pair.real):
        return bool(set(words_of(quoted)).difference(words_of(real)).intersection(words_of(new)))
    stretches = (
        quoted[max(start - _AROUND, 0) : end + _AROUND] for start, end, _ in slips_in(pair)
    )
    return any(stretch in new and stretch not in real for stretch in stretches)
