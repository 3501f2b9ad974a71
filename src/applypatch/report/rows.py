"""A change as a person is shown it, on a terminal or in pi. Nothing that changes is hidden."""

from collections.abc import Iterator
from typing import NamedTuple

from ..planning import Change
from .diff import DiffHunk, hunks


class Row(NamedTuple):
    mark: str
    number: int
    """In the new file for an added line, and otherwise in the old one."""
    text: str
    """Without the file's usual line ending. Any other CR is still there, to be spelt out."""
    is_ended: bool


def shown_hunks(change: Change) -> Iterator[tuple[DiffHunk, Iterator[Row]]]:
    texts = [file.text for file in (change.before, change.after) if file]
    is_crlf = all(text.count("\r\n") == text.count("\n") for text in texts)
    for hunk in hunks(change):
        yield hunk, _rows(hunk, "\r\n" if is_crlf else "\n")


def _rows(hunk: DiffHunk, ending: str) -> Iterator[Row]:
    old, new = hunk.old_line, hunk.new_line
    for row in hunk.rows:
        mark = row[0]
        yield Row(mark, new if mark == "+" else old, row[1:].removesuffix(ending), row[-1] == "\n")
        old, new = old + (mark != "+"), new + (mark != "-")
