"""Giving added lines the file's indentation when the hunk's differs from it by one rule."""

from collections.abc import Callable, Iterator

from ..values.patch import Hunk
from .compare import indent_of

Rule = Callable[[str], str | None]
Pairs = dict[str, str]  # the hunk's indentation, and the file's for the same line

_TAB_WIDTHS = (2, 3, 4, 8)


def reindented(hunk: Hunk, found: list[str]) -> list[str] | None:
    """The hunk's added lines, to go among the lines `found`; None if that takes a guess."""
    added = hunk.marked("+")
    seen = {
        (indent_of(quoted), indent_of(real))
        for quoted, real in zip(hunk.quoted, found, strict=True)
        if real.strip()
    }
    wanted = {indent_of(line) for line in added if line.strip()}
    if not wanted or all(quoted == real for quoted, real in seen):
        return added
    pairs = dict(seen)
    if len(pairs) < len(seen):
        return None
    if wanted.isdisjoint(pairs):  # the slip may be in the quoted lines alone
        if _lost_only_marks(pairs, wanted):
            return added
        if _lines_up_as_written(hunk, found):
            return None
    for family in (_shifts, _retabs, _shifted_retabs):
        rules = [rule for rule in family(pairs) if all(rule(a) == b for a, b in pairs.items())]
        readings = [{indent: rule(indent) for indent in wanted} for rule in rules]
        readings = [reading for reading in readings if None not in reading.values()]
        if readings:
            if any(reading != readings[0] for reading in readings):
                return None
            return [_moved(line, readings[0]) for line in added]
    return None


def _moved(line: str, reading: dict[str, str | None]) -> str:
    indent = indent_of(line)
    return f"{reading[indent]}{line[len(indent) :]}" if line.strip() else line


def _lost_only_marks(pairs: Pairs, wanted: set[str]) -> bool:
    """Context sent with no mark is one space short, while the added lines are right."""
    short = all(real == quoted + " " for quoted, real in pairs.items())
    return short and not any(len(indent) % 2 for indent in (*pairs.values(), *wanted))


def _lines_up_as_written(hunk: Hunk, found: list[str]) -> bool:
    """Whether the first added line, unshifted, already fits under the real line above it."""
    above, real = "", iter(found)
    for row in hunk.rows:
        if row[0] != "+":
            above = line if (line := next(real)).strip() else above
        elif row[1:].strip():
            opens = above.rstrip().endswith((":", "{", "(", "[", ">", " do", " then"))
            return bool(above) and not opens and indent_of(row[1:]) == indent_of(above)
    return False


def _shifts(pairs: Pairs) -> Iterator[Rule]:
    """The same whitespace put before every line, or taken from it."""
    quoted, real = min(pairs.items())

    def deeper(indent: str) -> str | None:
        extra = real[: len(real) - len(quoted)]
        mixes = "\t" in extra + indent and "  " in extra + indent
        return None if mixes and indent not in pairs else extra + indent

    def shallower(indent: str) -> str | None:
        extra = quoted[: len(quoted) - len(real)]
        return indent[len(extra) :] if indent.startswith(extra) else None

    yield deeper if len(real) > len(quoted) else shallower


def _retabs(pairs: Pairs) -> Iterator[Rule]:
    """Tabs for spaces, or spaces for tabs."""
    return (_retab(pairs, width, 0) for width in _TAB_WIDTHS)


def _shifted_retabs(pairs: Pairs) -> Iterator[Rule]:
    quoted, real = min(pairs.items())
    if "\t" in "".join([*pairs, *pairs.values()]):
        for width in _TAB_WIDTHS:
            shift = len(real.expandtabs(width)) - len(quoted.expandtabs(width))
            yield _retab(pairs, width, shift)


def _retab(pairs: Pairs, width: int, shift: int) -> Rule:
    tabs = any("\t" in real for real in pairs.values())

    def rule(indent: str) -> str | None:
        columns = len(indent.expandtabs(width)) + shift
        if columns < 0 or (shift and tabs and columns % width > 1):
            return None
        return "\t" * (columns // width) + " " * (columns % width) if tabs else " " * columns

    return rule
