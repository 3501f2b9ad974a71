"""Rules that find the hunk's lines as they are written, one after another."""

from collections.abc import Iterator

from ...values.patch import Hunk
from .. import guides
from ..compare import Form, fold, squeeze
from ..page import Page
from ..readings import Proposal


def exactly(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    yield Proposal(hunk, page.find(hunk.quoted, str))


def but_for_trailing_whitespace(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    return _loosely(page, hunk, str.rstrip)


def but_for_spacing(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    return _loosely(page, hunk, squeeze)


def but_for_typography(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    return _loosely(page, hunk, fold)


def start_of_line(page: Page, hunk: Hunk) -> Iterator[Proposal]:
    """A one-line landmark that is cut short, and starts just one line."""
    if hunk.is_landmark and len(hunk.rows) == 1:
        for n in guides.lines_begun(page, hunk.rows[0]):
            yield Proposal(hunk._replace(rows=(" " + page.line(n),)), (n,))


def _loosely(page: Page, hunk: Hunk, form: Form) -> Iterator[Proposal]:
    if page.find(hunk.quoted):  # or no stricter index is worth building
        yield Proposal(hunk, page.find(hunk.quoted, form))
