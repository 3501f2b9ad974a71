"""The hunks under one header, in any dialect."""

from ..values.patch import Hunk, Operation
from . import markers
from .cursor import Cursor
from .extent import end_by_counts, end_by_marks
from .ranges import Range, hunk_line

_MARKS = " +-"


class Body:
    first_range: Range | None = None
    _range: Range | None = None  # of the latest hunk
    _added_up = False

    def __init__(self, cursor: Cursor, header: int, by_tool: bool = False) -> None:
        """`header` is the section's first line. `by_tool` says that its counts can be trusted."""
        self._cursor, self._header, self._by_tool = cursor, header, by_tool
        self._crlf = cursor.lines[header].endswith("\r")  # if so, below it CR is transport

    def read(self, operation: Operation) -> Operation:
        """`operation`, with all that stands under its header."""
        cursor = self._cursor
        hunks = self._hunks()
        cursor.ragged = False
        if hunks and (rows := hunks[-1].rows):
            if not (cursor.enveloped or self._added_up):
                from .cutoff import check_end

                operation = operation._replace(may_be_cut=check_end(cursor, hunks[-1], self._range))
            if operation.dialect == "markers" and rows[-1].startswith("+*"):
                check_last_row(cursor, [row for hunk in hunks for row in hunk.rows], cursor.at)
        return self.complete(operation, hunks)

    def complete(self, operation: Operation, hunks: tuple[Hunk, ...]) -> Operation:
        kind = operation.kind
        if kind == "add":
            return operation._replace(text=self._whole_file(hunks, "+"))
        if kind == "delete":
            quotes = hunks or operation.dialect == "git"
            return operation._replace(text=self._whole_file(hunks, "-")) if quotes else operation
        if kind == "update" and not (hunks or self._cursor.resume) and operation.executable is None:
            message = "expected a hunk under this header: @@, then -old and +new lines"
            raise self._cursor.refuse(message, at=self._header)
        return operation._replace(hunks=hunks)

    def _hunks(self) -> tuple[Hunk, ...]:
        cursor, lines = self._cursor, self._cursor.lines
        hunks: list[Hunk] = []
        anchors: list[str] = []
        while True:
            numbers, text, line = None, "", lines[cursor.at]
            if line.startswith("@@"):
                if line != "@@":
                    numbers, text = hunk_line(line)
                    anchors += [text] if text and not numbers else []
                cursor.at += 1
            start = cursor.at
            end = numbers and end_by_counts(cursor, start, numbers, self._by_tool)
            cursor.at = cursor.after_blanks(end) if end else end_by_marks(cursor, start)
            line = lines[cursor.at]
            goes_on = line.startswith("@@")
            at_end = not goes_on and markers.is_marker(line, markers.END_OF_FILE)
            rows = self._rows(start, end or cursor.at, keep_blanks=bool(end or goes_on or at_end))
            is_guide_alone = not any(rows) and (numbers or (anchors and not goes_on))
            if is_guide_alone and cursor.resume:  # it aims a hunk that was kept
                rows = []
            elif is_guide_alone and not (rows and numbers):
                raise cursor.refuse("expected lines under this @@ line", "truncated", start - 1)
            if is_guide_alone or any(rows):
                hunk = self._hunk(rows, start, tuple(anchors), at_end)
                hunks.append(hunk._replace(line=numbers.line, heading=text) if numbers else hunk)
                self.first_range = self.first_range or numbers
                self._range, self._added_up, anchors = numbers, bool(end), []
            if at_end:
                cursor.at += 1
            elif not goes_on:
                return tuple(hunks)

    def _rows(self, start: int, end: int, keep_blanks: bool) -> list[str]:
        """Empty lines at the end are context only if something shows that the hunk holds them."""
        rows = self._cursor.lines[start:end]
        if self._crlf:
            rows = [row.removesuffix("\r") for row in rows]
        while rows and not rows[-1] and not keep_blanks:
            rows.pop()
        return rows

    def _hunk(self, rows: list[str], start: int, anchors: tuple[str, ...], at_end: bool) -> Hunk:
        for row in rows:
            if not row or row[0] not in _MARKS:
                from .irregular import irregular_hunk

                return irregular_hunk(self._cursor, rows, start, Hunk((), anchors, None, at_end))
        return Hunk(tuple(rows), anchors, None, at_end)

    def _whole_file(self, hunks: tuple[Hunk, ...], mark: str) -> str:
        rows = [row for hunk in hunks for row in hunk.rows]
        if any(row[0] != mark and row != " " for row in rows):
            message = f"expected only '{mark}' lines under this header"
            raise self._cursor.refuse(message, at=self._header)
        text = "".join([row[1:] + "\n" for row in rows])
        return text[:-1] if rows and hunks[-1].final_newline is not None else text


def check_last_row(cursor: Cursor, rows: list[str], end: int) -> None:
    """A `+` that ran on to the end marker would write the marker into the file."""
    is_end = rows[-1][:1] == "+" and rows[-1][1:].strip("* \t") == markers.END and "***" in rows[-1]
    if is_end and not any(markers.BEGIN in row for row in rows):
        while markers.END not in cursor.lines[end - 1]:
            end -= 1
        raise cursor.refuse("remove this line: *** End Patch takes no '+'", at=end - 1)
