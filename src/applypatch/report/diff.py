"""A change as a unified diff. Its edits are known, so no lines are compared."""

from collections.abc import Iterator
from typing import NamedTuple

from ..planning import Change
from ..values.edits import Edit, line_start, skip_lines
from ..values.files import File
from ..values.text import lines_of

NO_NEWLINE = "\\ No newline at end of file"

_CONTEXT = 3


class DiffHunk(NamedTuple):
    old_line: int
    new_line: int
    rows: list[str]
    """Each is a mark and then a line, with its own ending."""

    @property
    def heading(self) -> str:
        old = _span(self.old_line, sum(row[0] != "+" for row in self.rows))
        new = _span(self.new_line, sum(row[0] != "-" for row in self.rows))
        return f"@@ -{old} +{new} @@"


def unified(change: Change) -> str:
    parts = header(change)
    for hunk in hunks(change):
        parts.append(hunk.heading + "\n")
        parts += [row if row[-1] == "\n" else f"{row}\n{NO_NEWLINE}\n" for row in hunk.rows]
    return "".join(parts)


def header(change: Change) -> list[str]:
    before, after, source = change.before, change.after, change.old_path or change.path
    old, new = _quoted(f"a/{source}"), _quoted(f"b/{change.path}")
    lines = [f"diff --git {old} {new}"]
    if before and after and _mode(before) != _mode(after):
        lines += [f"old mode {_mode(before)}", f"new mode {_mode(after)}"]
    elif after and not before:
        old, lines = "/dev/null", [*lines, f"new file mode {_mode(after)}"]
    elif before and not after:
        new, lines = "/dev/null", [*lines, f"deleted file mode {_mode(before)}"]
    if change.old_path:
        word = "rename" if change.kind == "move" else "copy"
        lines += [f"{word} from {_quoted(source)}", f"{word} to {_quoted(change.path)}"]
    if _edits(change):
        if change.is_binary:
            lines.append(f"Binary files {old} and {new} differ")
        else:  # git ends a name that has a space with a tab
            lines += [f"--- {old}" + "\t" * (" " in old), f"+++ {new}" + "\t" * (" " in new)]
    return [line + "\n" for line in lines]


def hunks(change: Change) -> Iterator[DiffHunk]:
    text = change.before.text if change.before else ""
    edits = [] if change.is_binary else _edits(change)
    seen, line, growth, n = 0, 1, 0, 0
    while n < len(edits):
        top = at = line_start(text, edits[n].start, _CONTEXT)
        line, seen = line + text.count("\n", seen, top), top
        rows: list[str] = []
        while n < len(edits) and (not rows or edits[n].start <= skip_lines(text, at, 2 * _CONTEXT)):
            start, end, new = edits[n]
            for mark, part in ((" ", text[at:start]), ("-", text[start:end]), ("+", new)):
                rows += [mark + row for row in lines_of(part)]
            at, n = end, n + 1
        rows += [" " + row for row in lines_of(text[at : skip_lines(text, at, _CONTEXT)])]
        yield DiffHunk(line, line + growth, rows)
        growth += sum((row[0] == "+") - (row[0] == "-") for row in rows)


def _edits(change: Change) -> list[Edit]:
    return [edit for edit in change.edits if edit.new or edit.start < edit.end]


def _span(line: int, count: int) -> str:
    return str(line) if count == 1 else f"{line - (count == 0)},{count}"


def _mode(file: File) -> str:
    return "120000" if file.kind == "link" else "100755" if file.executable else "100644"


def _quoted(name: str) -> str:
    if name.isprintable() and '"' not in name and "\\" not in name:
        return name
    data = name.encode(errors="surrogateescape")
    return (
        '"'
        + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in data)
        + '"'
    )
