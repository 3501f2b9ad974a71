"""SEARCH/REPLACE blocks, for one file or many.

    path
    <<<<<<< SEARCH
    old lines
    =======
    new lines
    >>>>>>> REPLACE

As in a patch, every line is part of a block, or names its file, or is prose that is no edit.
"""

import re

from ...values.errors import Code, PatchError, refusal
from ...values.patch import Patch, Replacement
from .. import markers as patch_markers
from .arguments import Listed, operations_of
from .markers import CLOSER, DIVIDER, HINT, OPENER, RULE, unescaped
from .paths import Unclear, path_above

_ESCAPE = "if it is text of the file, put a backslash before it"
_STRAY = re.compile(r"\s*(?:<{5,}|>{5,}|[<-]{3,} ?S(?:E|$))|.*\"old_?(?i:string|str|text)\"\s*:")
_MOVES = re.compile(r"(?i)(?:^|[;&(])\s*(?:cd|pushd|chdir|set-location)\s|\s(?:-C|--root)[ =]")


def holds_blocks(text: str) -> bool:
    """Whether a block's marker comes before anything that begins a patch."""
    for line in text.split("\n"):
        if OPENER.match(line) or CLOSER.match(line):
            return True
        if patch_markers.opens_patch(line) and not _resume_in(line):
            return False
    return False


def read_blocks(text: str, path: str = "", resume: str | None = None) -> Patch:
    """`path` is the file of every block, if the call has named it."""
    return _Reader(text, path, resume).read()


class _Reader:
    def __init__(self, text: str, path: str, resume: str | None) -> None:
        self._lines = text.replace("\r\n", "\n").split("\n")
        self._given = self._path = path
        self._resume = resume
        self._listed: Listed = []

    def read(self) -> Patch:
        at, above = 0, 0
        while at < len(self._lines):
            if opener := OPENER.match(self._lines[at]):
                end = self._closer_after(at)
                replacement = self._block(at, end, opener[1], opener[2])
                path = self._file(above, at, creates=not replacement.old)
                self._listed.append((path, replacement))
                at = above = end + 1
            elif (resume := _resume_in(self._lines[at])) and not self._listed:
                self._resume = resume
                at = above = at + 1
            else:
                self._check_prose(at)
                at += 1
        if not self._listed:
            raise self._refuse(0, "found no block; expected <<<<<<< SEARCH")
        return Patch(operations_of(self._listed), self._resume, (), "blocks")

    def _check_prose(self, at: int) -> None:
        line = self._lines[at]
        divider = DIVIDER.match(line)
        if CLOSER.match(line) or _STRAY.match(line) or (divider and 5 <= len(divider[2]) <= 9):
            raise self._refuse(at, "this is outside any block; expected <<<<<<< SEARCH above it")
        if patch_markers.opens_patch(line) or patch_markers.looks_like_marker(line):
            raise self._refuse(at, "this belongs to a patch: send blocks or a patch, not both")

    def _closer_after(self, start: int) -> int:
        for at in range(start + 1, len(self._lines)):
            line = self._lines[at]
            if "REPLACE" in line and CLOSER.match(line):
                return at
            if "SEARCH" in line and OPENER.match(line):
                raise self._refuse(at, f"expected >>>>>>> REPLACE before another block; {_ESCAPE}")
        message = "this block has no >>>>>>> REPLACE: send all of it"
        raise self._refuse(start, message, "truncated")

    def _block(self, start: int, end: int, indent: str, opener: str) -> Replacement:
        lines, first, number = self._lines, start + 1, None
        while hint := HINT.match(lines[first]):
            number, first = int(hint[2]) if hint[1] == "start" else number, first + 1
        first += first > start + 1 and lines[first].rstrip() == RULE
        dividers = self._dividers(first, end, indent, opener)
        if not dividers:
            raise self._refuse(end, "expected ======= between the old lines and the new")
        # Where the old and new lines hold such lines too, as a heading's underline, they most
        # likely hold as many each. One more is taken for an old line, which the file can confirm.
        middle = dividers[len(dividers) // 2]
        for at in range(middle + 1, end):
            if HINT.match(lines[at]):
                raise self._refuse(at, f"this belongs under <<<<<<< SEARCH; {_ESCAPE}")
        old, new = lines[first:middle], lines[middle + 1 : end]
        if indent and all(line.startswith(indent) or not line.strip() for line in old + new):
            old, new = ([line[len(indent) :] for line in side] for side in (old, new))
        old_text, new_text = _text(old) if any(map(str.strip, old)) else "", _text(new)
        line = number if old_text else None
        return Replacement(old_text, new_text, 1, line, "divided" if dividers[1:] else "block")

    def _dividers(self, first: int, end: int, indent: str, opener: str) -> list[int]:
        """The lines that could be the divider: those that match the opener, if any do."""
        found = {
            at: (divider[1], len(divider[2]))
            for at in range(first, end)
            if "===" in self._lines[at] and (divider := DIVIDER.match(self._lines[at]))
        }
        alike = [at for at, shape in found.items() if shape == (indent, len(opener))]
        usual = [at for at, (_, size) in found.items() if 5 <= size <= 9]
        return alike or usual or list(found)

    def _file(self, above: int, at: int, creates: bool) -> str:
        lines = self._lines[above:at]
        for n, line in enumerate(lines, above):
            if _MOVES.search(line):
                raise self._refuse(n, "cannot tell which folder this means: send the blocks alone")
        try:
            path = path_above(lines, self._path, creates and not (self._given or self._resume))
        except Unclear:
            path = ""
        if not path:
            raise self._refuse(at, "expected the file's path, alone on the line above this block")
        if self._given and path != self._given:
            raise self._refuse(
                at, f"this block is headed {path}, but the call is for {self._given}"
            )
        self._path = path
        return path

    def _refuse(self, at: int, message: str, code: Code = "parse_error") -> PatchError:
        message = f"line {at + 1} `{self._lines[at].rstrip()[:160]}`: {message}"
        error = refusal(code, message, patch_line=at + 1)
        error.voice = error.voice._replace(form="blocks")
        return error


def _resume_in(line: str) -> str | None:
    found = patch_markers.marker(line)
    return found[1] if found and found[0] == patch_markers.RESUME else None


def _text(lines: list[str]) -> str:
    return "".join([unescaped(line) + "\n" for line in lines])
