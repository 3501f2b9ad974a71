"""A hunk that holds more than marked rows: a line with no mark, or `\\ No newline`."""

from ..values.patch import Hunk
from .cursor import Cursor
from .markers import A_ROW

_NO_NEWLINE = "'\\ No newline at end of file'"


def irregular_hunk(cursor: Cursor, lines: list[str], start: int, hunk: Hunk) -> Hunk:
    """`hunk` with these lines as its rows. They start at line `start` of the patch."""
    rows: list[str] = []
    unmarked: list[int] = []
    unended = ""  # the marks of the rows that have no newline
    lost = None
    for at, line in enumerate(lines, start):
        if line.startswith("\\ "):
            if not rows or lines[at - start - 1].startswith("\\ "):
                raise cursor.refuse(f"expected a line above {_NO_NEWLINE}", at=at)
            unended += rows[-1][0]
            continue
        if not line.startswith((" ", "+", "-")):
            unmarked.append(len(rows))
            if line.strip():
                cursor.allow("lost_mark", "unmarked line read as context", A_ROW, at)
                lost = lost or at
            line = " " + line
        if unended and not _may_follow(unended, line[0]):
            raise cursor.refuse(f"expected no more lines after {_NO_NEWLINE}", at=at)
        rows.append(line)
    hunk = hunk._replace(rows=tuple(rows), unmarked=tuple(unmarked))
    if lost and hunk.is_landmark and not _is_between_hunk_lines(cursor, start):
        raise cursor.refuse(f"expected {A_ROW}", at=lost)  # it may be a whole change, unmarked
    return hunk._replace(at_end=True, final_newline=unended == "-") if unended else hunk


def _may_follow(unended: str, mark: str) -> bool:
    """Once one side of the hunk has ended, only the other side has rows left."""
    return mark == ("-" if unended == "+" else "+") and unended in ("+", "-", " ")


def _is_between_hunk_lines(cursor: Cursor, start: int) -> bool:
    return cursor.lines[start - 1].startswith("@@") and cursor.lines[cursor.at].startswith("@@")
