"""An Add File body in which lines have lost their `+`.

Models lapse in one way: within the first few lines, at text or a bullet that starts at the margin.
From there on the lines are content as written, until the marks are taken up again:

    +# Plan
    +
    - dig           the lapse
      deep          content, with its two spaces
    +               a blank line

Any other mixture could be a hunk, prose, or a file that really holds a `+`, and is refused.
"""

import re
from itertools import groupby

from . import markers
from .cursor import Cursor
from .new_file import EVERY_LINE

_MOST_LINES_BEFORE_A_LAPSE = 3
# A phone number or a vote, a bullet, TOML front matter or a diff's header, `+=`, a table's border.
_PLUS_AS_CONTENT = re.compile(r"\+(?:\(?\d(?!\d*[.)] )| \S|\+|=[^=]|[-=]+\+)")
_CLOSERS = ("EOF", "PATCH", "'@", '"@', "'", '"', "\\n")

Line = tuple[int, str]  # where a row stands in the patch, and its text


def content_of(cursor: Cursor, rows: list[str], start: int) -> list[str]:
    """The file's lines. `rows` start at line `start` of the patch."""
    first = next(at for at, row in enumerate(rows, start) if row[:1] != "+")
    cursor.allow("lost_mark", "lines without '+' kept as content", "'+' before each line", first)
    written = [(at, row) for at, row in enumerate(rows, start) if row.strip()]
    marked = sum(row[0] == "+" for _, row in written)
    if marked == len(written):
        return [row[1:] if row[:1] == "+" else "" for row in rows]
    is_fenced = (cursor.closer or "").startswith(markers.FENCES)
    if (at := _first_doubt(written, marked, is_fenced)) is not None:
        why = "could be a mark or content" if cursor.lines[at][0] == "+" else "may not be content"
        raise cursor.refuse(f"this line {why}: {EVERY_LINE}", at=at)
    return [row.removeprefix("+") for row in rows]


def _first_doubt(written: list[Line], marked: int, is_fenced: bool) -> int | None:
    """`written` has no empty lines. `is_fenced` says that a code fence stands round the patch."""
    lead = next(n for n, (_, row) in enumerate(written) if row[0] != "+")
    if lead > _MOST_LINES_BEFORE_A_LAPSE:
        return written[lead][0]
    if not lead and 0 < marked * 2 <= len(written):  # an unmarked body, so a `+` may be content
        return next(at for at, row in written if row[0] == "+")
    # A `+` alone is a blank line, and does not end a lapse.
    lines = written[:lead] + [line for line in written[lead:] if _has_text(line)]
    fences, in_fence = 0, False
    for is_marked, group in groupby(lines, lambda line: line[1][0] == "+"):
        run = list(group)
        opened = fences % 2
        fences += sum(row.lstrip("+").startswith("```") for _, row in run)
        if is_marked:
            if in_fence or all(_PLUS_AS_CONTENT.match(row) for _, row in run):
                return run[0][0]
            continue
        starts_well = _starts_lapse(run[0][1], marked, may_open_fence=lead > 0 and not is_fenced)
        if not starts_well or (marked and _is_no_content(run, written)):
            return run[0][0]
        in_fence = fences % 2 > opened
    return written[-1][0] if marked and fences % 2 else None  # the odd one may close the patch


def _has_text(line: Line) -> bool:
    return line[1].rstrip() != "+"


def _starts_lapse(row: str, marked: int, may_open_fence: bool) -> bool:
    if row.startswith(markers.FENCES):  # one that names no language may close the patch instead
        return may_open_fence and bool(row.strip("`~ "))
    if row[0] == " " or (marked and row[0] == "\t"):
        return False
    return row[0] != "-" or not marked or markers.is_bullet(row) or not row.rstrip().strip("-")


def _is_no_content(run: list[Line], written: list[Line]) -> bool:
    """A lone last line that closes a wrapper, or that introduces the next section."""
    text = run[0][1].rstrip()
    return run[0] == written[-1] and (text in _CLOSERS or text.endswith(":"))
