"""A change in the form that pi's `renderDiff` reads: a mark, a line number, a space, the text."""

from collections.abc import Iterator

from ..planning import Change
from ..report.rows import shown_hunks
from ..values.files import File
from ..values.text import count_lines, printable

_WIDEST = 1000  # pi compares changed lines word by word, which is slow on minified code
_CUT = " [line cut]"


def numbered(change: Change) -> Iterator[str]:
    texts = [file.text for file in (change.before, change.after) if file]
    width = len(str(max(map(count_lines, texts))))
    gap = " " * (width + 2)
    for n, (_, rows) in enumerate(shown_hunks(change)):
        if n:
            yield gap + "..."
        for mark, number, line, is_ended in rows:
            text = printable(line[:_WIDEST]) + _CUT * (len(line) > _WIDEST)
            yield f"{mark}{number:>{width}} {text}"
            if mark != " " and not is_ended:
                yield gap + "(no newline at the end)"


def is_cut(row: str) -> bool:
    return row.endswith(_CUT)


def remarks(change: Change) -> Iterator[str]:
    """What the rows cannot show."""
    if change.old_path:
        verb = "moved" if change.kind == "move" else "copied"
        yield f"{verb} from {printable(change.old_path, 200)}"
    elif not (change.before and change.after):
        yield "new" if change.after else "deleted"
    if change.is_binary:
        yield "binary"
    if change.after and _is_executable(change.after) != _is_executable(change.before):
        yield "now executable" if change.after.executable else "no longer executable"


def _is_executable(file: File | None) -> bool:
    return file is not None and file.executable
