"""What one line of a patch is, judged alone."""

import re
from typing import NamedTuple

from ..values.errors import Code

BEGIN = "Begin Patch"
END = "End Patch"
END_OF_FILE = "End of File"
ADD = "Add File:"
DELETE = "Delete File:"
UPDATE = "Update File:"
MOVE = "Move File:"
MOVE_TO = "Move to:"
RESUME = "Resume:"
ENVIRONMENT = "Environment ID:"

_BARE = {BEGIN, END, END_OF_FILE}
_WITH_VALUE = {ADD, DELETE, UPDATE, MOVE, MOVE_TO, RESUME, ENVIRONMENT}

A_HEADER = "a header: *** Add File: PATH, *** Update File: PATH or *** Delete File: PATH"

# Patterns are compiled on first use, since most runs need none of them.
_RANGE = r"@@ +-(\d{1,15})(?:,(\d{1,15}))? +\+\d{1,15}(?:,(\d{1,15}))?(?: *@@|\s*$)"
_NEAR_MARKER = r"(?i)\s*\*{2,4} ?[a-z]* ?(?:of )?(?:file ?:|to:|patch\W*$|file\W*$)"
_UNSUPPORTED = (
    (r"Binary files? .* (differ|has changed)$|GIT binary patch$", "a binary change"),
    (r"Cannot display: file marked as a binary", "a binary change"),
    (r"Submodule \S+ [0-9a-f]+\.\.", "a submodule change"),
    (r"diff --(cc|combined) ", "the combined diff of a merge"),
    (r"Only in .+: .", "a file without its content (use diff -N)"),
    (r"File .+ is a .+ while file .+ is a ", "a change of file type"),
    (r"Property changes on: ", "an svn property change"),
)


class BadLine(Exception):
    """The parser adds which line it was, unless `number` names an earlier one."""

    def __init__(
        self, message: str, code: Code = "parse_error", number: int = 0, line: str = ""
    ) -> None:
        self.message, self.code, self.number, self.line = message, code, number, line


class Marker(NamedTuple):
    name: str
    value: str

    def __str__(self) -> str:
        return f"*** {self.name} {self.value}".rstrip()


_ENVELOPE = {f"*** {name}": Marker(name, "") for name in (BEGIN, END)}


class Range(NamedTuple):
    """The numbers of `@@ -start,old +_,new @@`."""

    start: int
    old: int
    new: int


def marker(line: str) -> Marker | None:
    """Read a `***` line, however it is padded or closed."""
    if line in _ENVELOPE:
        return _ENVELOPE[line]
    text = line.strip()
    if not text.startswith("***"):
        return None
    text = text[3:].removesuffix("***").strip()
    if text in _BARE:
        return Marker(text, "")
    name, colon, value = text.partition(":")
    return Marker(name + colon, value.strip()) if name + colon in _WITH_VALUE else None


def is_end(line: str) -> bool:
    return END in line and marker(line) == (END, "")


def hunk_range(line: str) -> Range | None:
    found = re.match(_RANGE, line) if "-" in line else None
    return Range(*(int(number or 1) for number in found.groups())) if found else None


def anchor(line: str) -> str:
    """The text of `@@ text`; `@@ @@` and `@@ ... @@` have none."""
    if line == "@@":
        return ""
    text = line[2:].removeprefix(" ").rstrip().removesuffix("@@").rstrip()
    return text if text.strip(" .") else ""


def looks_like_marker(line: str) -> bool:
    if line.startswith(("@@", "diff --git ")):
        return True
    return "**" in line and "***" in line[:12] and re.match(_NEAR_MARKER, line) is not None


def looks_like_change(line: str) -> bool:
    """A `+` or `-` line that is no bullet, rule or command-line option."""
    if line.startswith("+++ "):
        return True
    return line[:1] in ("+", "-") and re.match(r"[-+] \S|--|[-+]\s*$", line) is None


def starts_commit(line: str) -> bool:
    """The first line of a commit in `git format-patch`, `git show` or `hg export`."""
    if line.startswith(("From ", "commit ")):
        return re.match(r"\w+ [0-9a-f]{7,64}( |\s*$)", line) is not None
    return line.startswith("# HG changeset patch")


def unsupported(line: str) -> str | None:
    """What a diff tool's notice stands for, if it is a change that we cannot make."""
    if line.startswith(("Binary", "GIT", "Cannot", "Sub", "diff --c", "Only", "File", "Prop")):
        for pattern, what in _UNSUPPORTED:
            if re.match(pattern, line[:2000].rstrip()):
                return what
    return None
