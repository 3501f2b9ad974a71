"""One file's diff: a header and its hunks, alone or under a `***` header."""

import posixpath

from ...values.patch import Operation
from ..cursor import Cursor
from ..hunks import Body
from .header import Header, starts_diff
from .names import name_one_file


class Diffs:
    """Reads the diffs of one patch, each where the cursor stands."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._growth: dict[tuple[int, str], int] = {}  # lines gained, by commit and file

    def read(self) -> Operation:
        header = Header(self._cursor)
        body = Body(self._cursor, header.start, header.by_tool)
        operation = _complete(header, body, header.operation())
        if operation.kind != "update":
            return operation
        file = self._cursor.commit, operation.path
        grown = self._growth.get(file, 0)
        count = operation.lines_changed()
        self._growth[file] = grown + count.added - count.removed
        if grown and body.first_range and body.first_range.shift:
            return _renumbered(operation, grown if body.first_range.shift == grown else None)
        return operation


def read_as_body(cursor: Cursor, announced: Operation, at: int) -> Operation | None:
    """The diff at line `at`, if it is the body of the `***` header above it."""
    before, cursor.at = cursor.at, at
    if starts_diff(cursor) and _is_no_change(cursor.lines, at):
        header = Header(cursor)
        diff = header.operation()
        if _announces(cursor, announced, diff):
            body = Body(cursor, header.start, header.by_tool)
            return _complete(header, body, announced._replace(executable=diff.executable))
        cursor.at = at
        return announced  # a move or a deletion needs no body, and the diff is the next section
    cursor.at = before
    return None


def _complete(header: Header, body: Body, operation: Operation) -> Operation:
    if header.has_rows():
        header.check_is_by_lines()
        return body.read(operation)
    header.check_needs_no_hunks(operation)
    return body.complete(operation, ())


def _is_no_change(lines: list[str], at: int) -> bool:
    """Straight under a header, `--- x` and `+++ y` could also be the first rows of a hunk."""
    if not lines[at].startswith("--- "):
        return True
    return name_one_file(lines[at], lines[at + 1]) or lines[at + 2].startswith("@@ -")


def _announces(cursor: Cursor, header: Operation, diff: Operation) -> bool:
    def base(path: str | None) -> str:
        return posixpath.basename((path or "").replace("\\", "/"))

    if {base(diff.path), base(diff.alias or diff.path)} & {base(header.path), base(header.to)}:
        if (header.kind == "delete") != (diff.kind == "delete"):
            raise cursor.refuse(f"the diff of {diff.path} contradicts the *** header above it")
        return True
    if header.kind in ("add", "update"):
        raise cursor.refuse(f"expected a diff of {header.path}, not of {diff.path}")
    return False


def _renumbered(operation: Operation, shift: int | None) -> Operation:
    """A repeated header whose old numbers count in the original file, as its new numbers show.

    They move by the lines gained since. If the two disagree, a hunk is found by its lines alone.
    """
    hunks = list(operation.hunks)
    for n, hunk in enumerate(hunks):
        if hunk.line and (shift or hunk.quoted):
            hunks[n] = hunk._replace(line=shift and max(hunk.line + shift, 1))
    return operation._replace(hunks=tuple(hunks))
