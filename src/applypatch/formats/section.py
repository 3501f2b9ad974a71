"""The lines under one file header, gathered into an operation."""

from ..values.patch import Count, Hunk, Operation
from .header import name_one_file
from .lines import BadLine, Range

_SIGNATURE = "-- "  # git format-patch ends a mail with it


class Section:
    """The parser appends to `rows`; a hunk is judged only when it ends, with all of it in view."""

    def __init__(self, operation: Operation, number: int, header: str) -> None:
        self.operation = operation
        self.rows: list[str] = []
        self.added_up = False
        """Whether the last hunk was as long as its `@@` line said."""
        self.looks_cut = False
        """Whether it fell short in the way that a cut-off hunk does."""
        self.ends_mid_line = False
        self._number, self._header = number, header
        self._hunks: list[Hunk] = []
        self._start = 0  # where the open hunk begins in `rows`
        self._anchors: list[str] = []
        self._range: Range | None = None
        self._has_hunk_line = False
        self._seen = self._added = self._removed = 0

    @property
    def is_empty(self) -> bool:
        return not self._has_hunk_line and not any(self.rows)

    @property
    def may_move(self) -> bool:
        return self.operation.kind == "update" and self.is_empty

    @property
    def starts_with_file_names(self) -> bool:
        """Whether the only rows so far are a `---` line and a `+++` line for one file."""
        if self._has_hunk_line or len(self.rows) > 4:
            return False
        rows = list(filter(None, self.rows))
        return len(rows) == 2 and self.rows[-2].startswith("--- ") and name_one_file(*rows)

    @property
    def has_unmarked_rows(self) -> bool:
        return any(row[:1] not in ("+", "") for row in self.rows)

    def count(self) -> Count:
        marks = [row[:1] for row in self.rows[self._seen :]]
        self._seen = len(self.rows)
        self._added += marks.count("+")
        self._removed += marks.count("-")
        return Count(self.operation.to or self.operation.path, self._added, self._removed)

    def take_file_names(self, numbered: bool) -> list[str]:
        """Give back the last two rows if they are a `---` and `+++` header, not a change."""
        names = self.rows[-2:]
        if len(self.rows) - self._start < 2 or names[1][:4] != "+++ " or names[0][:4] != "--- ":
            return []
        counted = self._range and _counted(self.rows[self._start :], self._range)
        if counted == len(self.rows) - self._start:
            if self.operation.dialect == "git" or not name_one_file(*names):
                return []
        elif not (numbered or name_one_file(*names)):
            return []
        del self.rows[-2:]
        self._seen = self._added = self._removed = 0
        return names

    def open_hunk(self, numbers: Range | None, anchor: str) -> None:
        if self._range or len(self.rows) > self._start:
            self.close_hunk()
        self._range, self._has_hunk_line = numbers, True
        if anchor:
            self._anchors.append(anchor)

    def close_hunk(self, *, at_end: bool = False, last: bool = False) -> None:
        rows, numbers = self.rows[self._start :], self._range
        self._start, self._range = len(self.rows), None
        if not numbers and not any(rows):
            return  # `@@` lines are stacked, or these blank lines only separate
        size = _counted(rows, numbers) if numbers else None
        self.added_up = size is not None and not any(r and r != _SIGNATURE for r in rows[size:])
        if self.added_up:
            del rows[size:]
        while last and not self.added_up and rows and not rows[-1]:
            rows.pop()
        if not rows:
            raise BadLine("expected lines under the @@ line before this", "truncated")
        hunk = _hunk(rows, tuple(self._anchors), at_end)
        self._anchors = []
        self.looks_cut = False
        if numbers:
            old, new = numbers.old - len(hunk.quoted), numbers.new - len(hunk.result)
            cut_in_change = self.ends_mid_line and rows[-1][:1] == "+" and new > 0
            self.looks_cut = min(old, new) >= 0 and (old != new or cut_in_change)
            hunk = hunk._replace(line=numbers.start + (numbers.old == 0))
        self._hunks.append(hunk)

    def close(self) -> Operation:
        self.close_hunk(last=True)
        operation, hunks = self.operation, tuple(self._hunks)
        if operation.kind == "add":
            return operation._replace(text=self._whole_file("+"))
        if operation.kind == "delete":
            quotes = hunks or operation.dialect == "git"
            return operation._replace(text=self._whole_file("-")) if quotes else operation
        if operation.kind == "update" and not hunks and operation.executable is None:
            raise self._bad("expected a hunk under this header: @@, then -old and +new lines")
        return Operation._make((*operation[:3], hunks, *operation[4:]))  # quicker than `_replace`

    def close_new_file(self, strict: bool) -> Operation:
        """An Add File body, where a line that lost its `+` is content as written."""
        rows = self.rows
        while rows and not rows[-1]:
            rows.pop()
        ending = "" if rows and rows[-1].startswith("\\ No newline") and rows.pop() else "\n"
        unmarked = [n for n, row in enumerate(rows) if row and row[0] != "+"]
        marked = [n for n, row in enumerate(rows) if row[:1] == "+"]
        if strict and len(marked) < len(rows):
            first = next(n for n, row in enumerate(rows) if row[:1] != "+")
            raise self._bad("expected '+' before each line of a new file", first)
        if marked and len(unmarked) > len(marked) and marked[-1] > unmarked[0]:
            message = "this '+' could be a mark or content: put '+' before every line of the file"
            raise self._bad(message, next(n for n in marked if n > unmarked[0]))
        text = "\n".join([row.removeprefix("+") for row in rows])
        return self.operation._replace(text=text + ending if rows else "")

    def _whole_file(self, mark: str) -> str:
        rows = [row for hunk in self._hunks for row in hunk.rows]
        if any(row[0] != mark and row != " " for row in rows):
            raise self._bad(f"expected only '{mark}' lines under this header")
        text = "".join([row[1:] + "\n" for row in rows])
        return text[:-1] if rows and self._hunks[-1].final_newline is not None else text

    def _bad(self, message: str, row: int | None = None) -> BadLine:
        if row is None:
            return BadLine(message, number=self._number, line=self._header)
        return BadLine(message, number=self._number + 1 + row, line=self.rows[row])


def _counted(rows: list[str], numbers: Range) -> int | None:
    """How many rows it takes to use up both counts exactly."""
    old, new = numbers.old, numbers.new
    for size, row in enumerate(rows):
        mark = row[:1]
        if mark == "\\":
            continue
        if old == new == 0:
            return size
        old -= mark != "+"
        new -= mark != "-"
    return len(rows) if old == new == 0 else None


def _hunk(rows: list[str], anchors: tuple[str, ...], at_end: bool) -> Hunk:
    kept = tuple([row or " " for row in rows] if "" in rows else rows)
    if max(kept)[0] != "\\":  # it sorts after every mark
        return Hunk(kept, anchors, None, at_end)
    kept = tuple(row for row in kept if row[0] != "\\")
    # `\ No newline at end of file` speaks of the row above it.
    unended = [(n, rows[n - 1][:1] or " ") for n in range(1, len(rows)) if rows[n][:1] == "\\"]
    for n, mark in unended:
        if any(row[:1] not in {"+": "-\\", "-": "+\\"}.get(mark, "+\\") for row in rows[n:]):
            raise BadLine("expected no more lines after '\\ No newline at end of file'")
    if not kept or not unended:
        raise BadLine("expected a line above '\\ No newline at end of file'")
    return Hunk(kept, anchors, None, True, all(mark == "-" for _, mark in unended))
