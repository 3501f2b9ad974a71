"""The body of an Add File."""

from . import markers
from .cursor import STOP, Cursor
from .hunks import check_last_row

EVERY_LINE = "put '+' before every line of the new file"


def read_new_file(cursor: Cursor) -> str:
    """The file's text. The cursor is just under the header."""
    start = cursor.at
    cursor.at = _end(cursor, start)
    if cursor.closer and not cursor.enveloped and cursor.lines[cursor.at] == STOP:
        from .cutoff import check_closed

        check_closed(cursor)
    rows = cursor.lines[start : cursor.at]
    if cursor.lines[start - 1].endswith("\r"):
        rows = [row.removesuffix("\r") for row in rows]
    while rows and not rows[-1].strip():
        rows.pop()
    ending = "" if rows and rows[-1].startswith("\\ No newline") and rows.pop() else "\n"
    if rows:
        check_last_row(cursor, rows, cursor.at)
    lines = [row[1:] for row in rows if row[:1] == "+"]
    if len(lines) < len(rows):
        from .lapses import content_of

        lines = content_of(cursor, rows, start)
    if markers.is_marker(cursor.lines[cursor.at], markers.END_OF_FILE):
        cursor.at += 1
    return "\n".join(lines) + ending if lines else ""


def _end(cursor: Cursor, at: int) -> int:
    lines, start, lapsed = cursor.lines, at, False
    while True:
        while (line := lines[at])[:1] == "+":
            at += 1
        if line == STOP or (not lapsed and markers.is_divider(lines, at)):
            return at
        if found := markers.marker(line):
            if lapsed and line[0].isspace() and found[0] != markers.END:
                raise cursor.refuse(f"this could be a marker or content: {EVERY_LINE}", at=at)
            return at
        if markers.looks_like_marker(line):
            message = f"expected '+' before a line of the new file, or {markers.A_HEADER}"
            raise cursor.refuse(message, at=at)
        if line.strip() and not line.startswith("\\ No newline") and not lapsed:
            if not cursor.enveloped and _ends_bare_body(cursor, start, at):
                return at
            lapsed = True
        at += 1


def _ends_bare_body(cursor: Cursor, start: int, at: int) -> bool:
    """With no envelope, an unmarked line after marked ones could be prose."""
    if cursor.closes_wrapper(cursor.lines[at]):
        return True
    if cursor.closer or cursor.after_blanks(start) < at:
        raise cursor.refuse("expected '+' before a line of the new file, or *** End Patch", at=at)
    return False
