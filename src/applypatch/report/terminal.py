"""A diff for a person to read: in colour, and with the files' text shown as text."""

import os
from collections.abc import Iterator

from ..planning import Change
from ..values.text import printable
from .diff import NO_NEWLINE, header
from .result import Result
from .rows import shown_hunks

_BOLD = "1"
_COLOURS = {"+": "32", "-": "31", "@": "36"}


def wants_colour() -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def readable(result: Result, colour: bool = False) -> str:
    """The diff with every control character spelt out, so that a review shows what is written."""
    lines = (line for change in result.files for line in _lines(change))
    return "\n".join(
        f"\x1b[{code}m{printable(text)}\x1b[0m" if colour and code else printable(text)
        for code, text in lines
    )


def _lines(change: Change) -> Iterator[tuple[str | None, str]]:
    yield from ((_BOLD, line.removesuffix("\n")) for line in header(change))
    for hunk, rows in shown_hunks(change):
        yield _COLOURS["@"], hunk.heading
        for row in rows:
            yield _COLOURS.get(row.mark), row.mark + row.text
            if not row.is_ended:
                yield None, NO_NEWLINE
