"""What `git show`, `git format-patch` and `hg export` write above a commit's diff."""

import re

from .. import markers
from ..cursor import STOP, Cursor
from . import notices

_LOGGED = re.compile(r"commit [0-9a-f]{7,64}(?: \(|\s*$)")
# These write their messages at the margin.
_EXPORTED = re.compile(
    r"From [0-9a-f]{7,64} [A-Z][a-z]{2} |# HG changeset patch|changeset: +\d+:\w"
)
_MAIL_FIELD = re.compile(r"Subject: |From: .*@")
_SUMMARY = re.compile(r" \d+ files? changed")
_TOOLS_HEADER = re.compile(r"diff (?:--git |--c|-r [0-9a-f]+ )")


def starts_commit(line: str) -> bool:
    return bool(_LOGGED.match(line) or _EXPORTED.match(line) or _MAIL_FIELD.match(line))


def is_summary(line: str) -> bool:
    """The last line of a diffstat, which a mail has between its message and its diff."""
    return _SUMMARY.match(line) is not None


def skip_message(cursor: Cursor) -> None:
    """Pass a commit's description, in which anything may stand as long as its diff follows."""
    lines, start = cursor.lines, cursor.at
    exported = _EXPORTED.match(lines[start])
    end = start + 1
    while not _ends_message(lines, end) and (exported or not _is_margin_marker(lines[end])):
        end += 1
    has_diff = lines[end].startswith(("diff ", "--- "))
    for cursor.at in range(start + 1, end):
        line = lines[cursor.at]
        # A log indents its messages, so a line at the margin is the tool's own.
        if not exported or line.startswith("Content-"):
            notices.check(cursor)
        if not has_diff:
            _check_is_no_edit(cursor, line, is_last=lines[end] == STOP)
    cursor.at = end
    cursor.commit += 1
    cursor.ragged = False


def _ends_message(lines: list[str], at: int) -> bool:
    line = lines[at]
    if line.startswith("--- "):
        return lines[at + 1].startswith("+++ ")
    if line == STOP or _TOOLS_HEADER.match(line) or _EXPORTED.match(line):
        return True
    return line.startswith("commit ") and lines[at + 1].startswith(("Author:", "Merge:"))


def _is_margin_marker(line: str) -> bool:
    return line.startswith("***") and markers.marker(line) is not None


def _check_is_no_edit(cursor: Cursor, line: str, is_last: bool) -> None:
    """A cover letter or an empty commit has no diff. Nor has a mail that was cut off."""
    if markers.looks_like_marker(line) and not line[0].isspace():
        raise cursor.refuse("this is in a commit's message, and no diff follows it")
    if is_last and is_summary(line):
        raise cursor.refuse("the patch stops before this commit's diff", "truncated")
