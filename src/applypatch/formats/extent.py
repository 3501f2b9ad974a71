"""Where a hunk's rows end."""

from . import markers
from .cursor import STOP, Cursor
from .ranges import Range, counted_end

# What diff tools write between files.
NEXT_FILE = ("diff -", "Index: ")
_NEVER_A_ROW = (STOP, "@@", "***", *NEXT_FILE)
_MOST_LINES_IN_DOUBT = 50


def end_by_counts(cursor: Cursor, start: int, numbers: Range, by_tool: bool) -> int | None:
    """Where the hunk ends if its counts are right. Models miscount, so they may not be."""
    lines = cursor.lines
    end = counted_end(lines, start, numbers)
    if end is None or end == start:
        return None
    if not by_tool and end - 2 >= start and _is_header(lines, end - 2, counted=True):
        return None
    after = cursor.after_blanks(end)
    line, more = lines[after], _end_of_marked(cursor, after)
    if more == after:
        return None if cursor.enveloped and _may_be_row(cursor, after) else end
    if cursor.enveloped:
        return None
    if line.rstrip() in ("--", "---"):  # a mail's signature, or a rule
        return end
    if after > end:
        return None if _goes_on_past_blank(lines[after:more]) else end
    was_whole = lines[end - 1][:1] == " " and any(row[:1] in ("+", "-") for row in lines[start:end])
    if was_whole and by_tool and all(row[:1] in "+\r" for row in lines[end:more]):
        raise cursor.refuse("this line is past the counts of its @@ line: correct them", at=end)
    return None


def end_by_marks(cursor: Cursor, at: int) -> int:
    """Where the rows end, among which there may be context that has lost its mark."""
    lines = cursor.lines
    end = at = _end_of_marked(cursor, at)
    while at - end < _MOST_LINES_IN_DOUBT and _may_be_row(cursor, at):
        start, at = at + 1, _end_of_marked(cursor, at + 1)
        # With no envelope such a line is prose, unless more of the section follows it.
        goes_on = cursor.enveloped or lines[at].startswith("@@")
        if goes_on or any(map(markers.looks_like_change, lines[start:at])):
            end = at
    return end


def _goes_on_past_blank(rows: list[str]) -> bool:
    """Only a first row that must match the file can show it, and only if changes come of it."""
    if rows[0][0] == " ":
        return any(row.startswith(("+", "-")) and not markers.is_rule(row) for row in rows)
    return rows[0][0] == "-" and markers.looks_like_change(rows[0])


def _end_of_marked(cursor: Cursor, start: int) -> int:
    lines, at = cursor.lines, start
    while True:
        line = lines[at]
        mark = line[:1]
        if mark == " ":
            if "***" in line and _is_padded_end(cursor, at):
                return at
        elif mark == "-":
            if line.startswith("--- ") and _is_header(lines, at):
                return at
        elif mark != "+" and line and line != "\r" and not line.startswith("\\ "):
            return at
        at += 1


def _may_be_row(cursor: Cursor, at: int) -> bool:
    line = cursor.lines[at]
    if line.startswith(_NEVER_A_ROW) or line[0] in " -" or markers.looks_like_marker(line):
        return False
    from .diffs import commits, notices

    if notices.unsupported(line):
        return False
    is_wrapper = cursor.closes_wrapper(line) or line.startswith(markers.FENCES)
    return cursor.enveloped or not (is_wrapper or commits.starts_commit(line))


def _is_padded_end(cursor: Cursor, at: int) -> bool:
    """` *** End Patch` is context if a later line can end the envelope."""
    lines = cursor.lines
    if not cursor.enveloped or cursor.strict or not markers.is_marker(lines[at], markers.END):
        return False
    return not any(markers.is_marker(lines[n], markers.END) for n in range(at + 1, len(lines)))


def _is_header(lines: list[str], at: int, counted: bool = False) -> bool:
    """Whether a `---` line and a `+++` line name a file, rather than change a line."""
    if not (lines[at].startswith("--- ") and lines[at + 1].startswith("+++ ")):
        return False
    from .diffs.names import name_one_file, read_as_names

    minus, plus, following = lines[at : at + 3]
    return read_as_names(minus, plus, following) and (not counted or name_one_file(minus, plus))
