"""Guard: no line changes block unasked, and the head of a block is never taken for another."""

import re

from ...values.remedies import Remedy
from .. import blocks
from ..compare import fold, grew
from ..indentation import keeps_blocks
from ..page import Page
from ..readings import Miss, Proposal, Reading
from ..runs import Pair, Run, pairs_of, runs_of, solid
from .case import Case

_INTRODUCERS = {"class", "const", "def", "export", "func", "function", "interface", "struct"}
_NEGATION = r"\b(?:not|unless|ifndef)\b|![\w(=]"
_LETTERS = r"[^\W\d]"


def find(case: Case, proposal: Proposal, reading: Reading) -> Miss | None:
    page, start = case.page, reading.start
    region, remedy = (start, reading.end), Remedy("quote_exactly")
    for n, pair in enumerate(pairs_of(page, proposal.hunk, start), start):
        if _is_another_head(page, n, pair):
            message = (
                f"line {n + 1} opens a block or is a condition, and is not the one that is quoted"
            )
            return Miss("no_match", message, region=region, remedy=remedy)
    for run in runs_of(page, proposal.hunk, start):
        added = [reading.hunk.rows[n][1:] for n in run.rows if reading.hunk.rows[n][0] == "+"]
        if not keeps_blocks(page, run, added) or _moves_a_kept_line(run, added):
            message = "the lines fit at another indentation, where one would change block"
            return Miss("indentation", message, region=region, remedy=remedy)
    return None


def _is_another_head(page: Page, n: int, pair: Pair) -> bool:
    """Its words and operators count. A heading's level, quotes and closing marks do not."""
    quoted, real = _sense(pair.quoted), _sense(pair.real)
    if quoted == real or not real:
        return False
    if not blocks.is_head(page, n):
        return _may_be_head(page, n, pair)
    # `functoin load()` can only be the file's `function load()`: it says nothing else.
    is_misspelt = (
        quoted and quoted[1:] == real[1:] and _INTRODUCERS & {quoted[0], real[0]} == {real[0]}
    )
    return not is_misspelt


def _may_be_head(page: Page, n: int, pair: Pair) -> bool:
    """Wrapped heads and conditions look like other code. There only more letters are a slip."""
    if blocks.is_prose(page) or re.match(r"\s*(?:#(?!if)|//|/?\*|<!--)", pair.real):
        return False
    quoted, real = map(fold, pair)
    if len(re.findall(_NEGATION, quoted)) != len(re.findall(_NEGATION, real)):
        return True
    goes_on = real.endswith(",") and blocks.looks_open(page.line(n + 1))
    if not (goes_on or blocks.looks_open(real) or blocks.opens_block(page, n)):
        return False
    return not grew(quoted, real) or re.sub(_LETTERS, "", quoted) != re.sub(_LETTERS, "", real)


def _sense(line: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s#,;:{'\"]", fold(line))


def _moves_a_kept_line(run: Run, added: list[str]) -> bool:
    """Whether a line that the hunk rewrites at its quoted depth would leave its real one."""
    old, new = run.removed, list(map(Pair, solid(run.added), solid(added)))
    if old and new and not old[0].is_level and Pair(old[0].real, new[0].quoted).is_level:
        return False  # the added lines were written for the real depth
    by_text = {pair.quoted: pair for pair in old}
    counterparts = old if len(old) == len(new) else [by_text.get(pair.quoted) for pair in new]
    pairs = [(was, now) for was, now in zip(counterparts, new, strict=True) if was]
    return any(
        Pair(was.quoted, now.quoted).is_level and not Pair(was.real, now.real).is_level
        for was, now in pairs
    )
