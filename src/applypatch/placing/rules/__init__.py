"""The rules, in the order in which they are tried. A rule only proposes: the judge decides.

A rule takes the file and one hunk, and yields a proposal for every reading that it can justify.
It knows nothing of guides, of the other hunks or of the other rules.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...values.liberties import Liberty, LibertyCode
from ...values.patch import Hunk
from ..page import Page
from ..readings import Proposal
from . import blanks, gaps, matches, misquote, skips

_LONGEST_REPAIRED = 1000  # rows


class Rule(NamedTuple):
    propose: Callable[[Page, Hunk], Iterable[Proposal]]
    repair: Liberty | None = None
    """How it is reported, if it reads the hunk otherwise than as written."""


def _repair(
    code: LibertyCode, propose: Callable[[Page, Hunk], Iterable[Proposal]], words: str
) -> Rule:
    return Rule(propose, Liberty(code, words))


RULES = (
    Rule(matches.exactly),
    Rule(matches.but_for_trailing_whitespace),
    Rule(matches.but_for_spacing),
    Rule(matches.but_for_typography),
    _repair("quotes", matches.but_for_quotes, "the file has the other kind of quotes"),
    _repair("partial_line", matches.start_of_line, "the landmark is only the start of its line"),
    _repair("lost_mark", blanks.among_added, "an empty line among added lines was added too"),
    _repair("end_of_file", blanks.after_the_last, "its last blank line is the end of the file"),
    _repair("blank_lines", blanks.in_context, "blank context lines differ from the file's"),
    _repair("skipped_lines", gaps.at_dots, "the dots stand for lines of the file"),
    _repair("skipped_lines", skips.in_context, "the context skips lines of the file"),
    _repair("misquote", misquote.one_line, "one context line is misquoted"),
    _repair("split_hunk", gaps.between_halves, "read as two hunks, with lines between them"),
)
STRICT_RULES = tuple(rule for rule in RULES if not rule.repair)
REPAIRS = frozenset(rule.repair.code for rule in RULES if rule.repair)


def may_repair(hunk: Hunk) -> bool:
    return len(hunk.rows) <= _LONGEST_REPAIRED and any(map(str.strip, hunk.quoted))
