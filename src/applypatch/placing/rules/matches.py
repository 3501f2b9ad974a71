"""Rules that find the hunk's lines as they are written, one after another."""

from collections.abc import Iterator

from ...values.patch import Hunk
from .. import guides
from ..compare import Form, fold, squeeze, with_one_quote
from ..page import Page
from ..readings import Proposal
from .limits import few


def exactly(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    yield Proposal(hunk, page.find(hunk.quoted, str))


def but_for_trailing_whitespace(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    return _loosely(page, hunk, str.rstrip)


def but_for_spacing(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    return _loosely(page, hunk, squeeze)


def but_for_typography(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    return _loosely(page, hunk, fold)


def but_for_quotes(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    """A formatter has swapped single and double quotes since the model read the file.

    A line that is rewritten must still match, as nothing says which quotes its new form needs.
    """
    rewritten = hunk.marked("-") if any(map(_has_quotes, hunk.marked("+"))) else []
    if any(map(_has_quotes, hunk.quoted)):
        starts = few(page.find(hunk.quoted, with_one_quote))
        fitting = (start for start in starts if _holds(page, start, hunk, rewritten))
        yield Proposal(hunk, list(fitting))


def start_of_line(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    """A one-line landmark that is cut short, and starts just one line."""
    if hunk.is_landmark and len(hunk.rows) == 1:
        for n in guides.lines_begun(page, hunk.rows[0]):
            yield Proposal(hunk._replace(rows=(" " + page.line(n),)), (n,))


def _loosely(page: Page, hunk: Hunk, form: Form) -> Iterator[Proposal]:
    if page.find(hunk.quoted):  # or no stricter index is worth building
        yield Proposal(hunk, page.find(hunk.quoted, form))


def _has_quotes(line: str) -> bool:
    return "'" in line or '"' in line


def _holds(page: Page, start: int, hunk: Hunk, lines: list[str]) -> bool:
    return set(map(fold, lines)) <= set(map(fold, page.lines(start, len(hunk.quoted))))
