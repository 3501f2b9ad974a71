"""Whether a section that has no envelope is whole."""

from ..values.patch import Hunk
from . import markers
from .cursor import STOP, Cursor
from .diffs import commits, notices
from .extent import NEXT_FILE
from .ranges import Range


def check_end(cursor: Cursor, last: Hunk, numbers: Range | None) -> bool:
    """Judge a section whose last hunk no counts have ended, by the line that follows it.

    Refuses one that is cut off, and returns True if only the file can tell.
    """
    line = cursor.lines[cursor.at]
    closed = cursor.closes_wrapper(line) or line.startswith(markers.FENCES)
    if closed or line.startswith(("--- ", *NEXT_FILE)) or markers.marker(line):
        return False
    cursor.ragged = True
    if line == STOP:
        if cursor.in_json:
            return False
        check_closed(cursor)
    elif cursor.lines[cursor.at - 1].strip() and not commits.starts_commit(line):
        notices.check(cursor)  # prose is set off by a blank line, so this may be a row
        raise cursor.refuse(f"expected {markers.A_ROW}")
    return numbers is not None and _check_length(cursor, last, numbers)


def check_closed(cursor: Cursor) -> None:
    """The text ends inside a section: a wrapper that is still open shows that more was to come."""
    if cursor.closer and not cursor.in_json:
        message = f"the patch stops here, with no closing {cursor.closer}: send all of it"
        raise cursor.refuse(message, "truncated")


def _check_length(cursor: Cursor, hunk: Hunk, numbers: Range) -> bool:
    """Sides that fall short by the same amount have only left out context."""
    mark = hunk.rows[-1][0]
    old, new = numbers.old - len(hunk.quoted), numbers.new - len(hunk.result)
    mid_line = cursor.ends_mid_line and cursor.lines[cursor.at] == STOP
    if min(old, new) < 0 or (old == new and not (mid_line and mark == "+" and new)):
        return False
    if old == 0 and mark == " " and not hunk.is_landmark:
        return True
    message = "the hunk that ends here is shorter than its @@ line says: send all of it"
    raise cursor.refuse(message, "truncated")
