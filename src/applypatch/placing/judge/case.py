"""What the judge is told about a hunk, besides its reading."""

from typing import NamedTuple

from ...values.patch import Hunk
from .. import blocks
from ..page import Page
from ..readings import Span
from ..runs import Pair


class Case(NamedTuple):
    page: Page
    sent: Hunk
    """As the patch has it."""
    guide: int | None
    """The line that its anchor or landmark names."""
    window: Span
    """Where file order would have it."""
    off: list[Pair]
    """A sample of the lines that the file's hunks quote at another indentation."""
    adds_words: bool
    """Whether some hunk for this file would show that the patch had been applied before."""

    @property
    def block(self) -> Span | None:
        """The guide's own."""
        return None if self.guide is None else blocks.own_block(self.page, self.guide)
