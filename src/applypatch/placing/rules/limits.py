"""What the repairs share: how far they will look, and how one says that it cannot tell."""

from collections.abc import Sequence

Rows = list[str]

LONGEST_SKIP = 1000  # lines
_MOST_TRIES = 300  # starting lines that one repair will look at


class Unpinned(Exception):
    """The slip is this rule's kind, but the hunk could be read in too many ways."""


def few(lines: Sequence[int]) -> Sequence[int]:
    if len(lines) > _MOST_TRIES:
        raise Unpinned
    return lines


def quoted(rows: Sequence[str]) -> list[str]:
    return [row[1:] for row in rows if row[0] != "+"]


def changes(rows: Sequence[str]) -> bool:
    return any(row[0] != " " for row in rows)
