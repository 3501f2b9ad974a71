"""A hunk's `@@` line, and where its counts say that it ends."""

from typing import NamedTuple

_NUMBERS = r"@{2,3} *-(\d{1,15})(?:,(\d{1,15}))? +\+(\d{1,15})(?:,(\d{1,15}))?(?: *@{2,3}|\s*$)"
# `@@ -X,Y +X,Y @@`, and its like with `?`, `...` or a number or two.
_PLACEHOLDERS = r"@{2,3} *-[\w?.,<>]{0,40} +\+[\w?.,<>]{0,40}(?: *@{2,3}|\s*$)"


class Range(NamedTuple):
    """The numbers of `@@ -start,old +new_start,new @@`."""

    start: int
    old: int
    new_start: int
    new: int

    @property
    def line(self) -> int:
        """A side with no lines names the line before the hunk."""
        return self.start + (self.old == 0)

    @property
    def shift(self) -> int:
        """How many lines the hunks above this one have added."""
        return self.new_start + (self.new == 0) - self.line


def hunk_line(line: str) -> tuple[Range | None, str]:
    """The numbers of an `@@` line and the text after them, or no numbers and an anchor."""
    if "-" in line and "+" in line:
        import re

        if found := re.match(_NUMBERS, line):
            numbers = Range(*(int(number or 1) for number in found.groups()))
            return numbers, line[found.end() :].removeprefix(" ").rstrip()
        if re.match(_PLACEHOLDERS, line):
            return None, ""
    text = line[2:].removeprefix(" ").rstrip().removesuffix("@@").rstrip()
    return None, text if text.strip(" .@") else ""  # `@@ ... @@` has no text


def counted_end(lines: list[str], at: int, numbers: Range) -> int | None:
    """Where the rows that start at `at` use up both counts exactly, if they do."""
    old, new = numbers.old, numbers.new
    while old >= 0 and new >= 0:
        line = lines[at]
        if not line.startswith("\\ "):
            if old == new == 0:
                return at
            mark = line[:1]
            if mark not in " +-" and line != "\r":
                break
            old -= mark != "+"
            new -= mark != "-"
        at += 1
    return None
