"""The lines outside every section. Each is a known wrapper or harmless prose, or is refused."""

import re

from ...values.patch import Operation
from .. import markers
from ..cursor import STOP, Cursor
from ..diffs import commits, notices
from ..markers import A_HEADER
from .shell import Delivery, Script

_BEGIN = f"*** {markers.BEGIN}"
# Pieces of an edit that no section has claimed: quoted, escaped, unstarred or in another format.
_STRAY_EDIT = re.compile(
    r"[\s>]*+(?:@@+ -\d|\+\+\+ \S|diff --git |\\ No newline)"
    r"|[\s>#*]*+(?:(?:Add|Update|Delete|Move) File: \S|Move to: \S+$)"
    r"|\s*+(?:[<-]{3,}+ SEARCH|[>+]{3,}+ REPLACE)"
    r"|.*?(?:\\n(?:\*\*\* |@@|\+\+\+ )|\"old_?(?i:string|str|text)\"\s*:)"
)
_HALF_A_HEADER = re.compile(r'--- (?:"?a/|/dev/null|[^\t]+\t)')
_SIGNATURE = re.compile(r"--\s*$|\d+\.\d+|-{4,}\S*$")  # git's version, or a MIME boundary


class Surroundings:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._script = Script(cursor)
        self._closers: list[str] = []
        self._deliveries: dict[int, Delivery] = {}
        self._commit_starts_at: int | None = None  # counted in operations

    def skip(self) -> None:
        """Pass the current line, or a commit message that starts there."""
        cursor = self._cursor
        line = cursor.lines[cursor.at].rstrip()
        notices.check(cursor)
        if cursor.enveloped:
            lone = line.startswith("--- ")
            raise cursor.refuse(f"expected {'a +++ line after this' if lone else A_HEADER}")
        if commits.starts_commit(line):
            commits.skip_message(cursor)
            self._commit_starts_at = len(cursor.operations)
            return
        begins = line.endswith(_BEGIN)
        line = line.removesuffix(_BEGIN)
        if cursor.closes_wrapper(line):
            self._close(line)
        elif self._commit_starts_at is None or not _SIGNATURE.match(line):
            self._check_is_no_edit(line)
            self._read_prose(line)
        cursor.enveloped = begins
        cursor.at += 1

    def carry(self) -> None:
        """Note which command, if any, carries the operation that was just read."""
        if delivery := self._script.delivery():
            self._deliveries[len(self._cursor.operations)] = delivery

    def operations(self) -> list[Operation]:
        """The operations, with their paths as the commands round them meant them."""
        operations = list(self._cursor.operations)
        for n, delivery in self._deliveries.items():
            if folder := self._script.folder_of(delivery):
                self._cursor.allow("wrapper", f"paths start at {folder}", "no wrapper")
                operations[n] = operations[n].under(folder)
        return operations

    def _check_is_no_edit(self, line: str) -> None:
        cursor = self._cursor
        if markers.looks_like_marker(line) or _STRAY_EDIT.match(line):
            raise cursor.refuse(f"expected {A_HEADER}")
        if _HALF_A_HEADER.match(line):
            is_last = cursor.lines[cursor.at + 1] == STOP
            raise cursor.refuse(
                "expected a +++ line after this", "truncated" if is_last else "parse_error"
            )
        may_be_row = cursor.ragged and line.startswith("-") and line != "---"
        if markers.looks_like_change(line) or may_be_row:
            raise cursor.refuse(f"this change is outside any section; expected {A_HEADER}")
        if commits.is_summary(line) and self._commit_starts_at not in (
            None,
            len(cursor.operations),
        ):
            raise cursor.refuse("the commit's message holds a diff: send the commit's diff alone")

    def _read_prose(self, line: str) -> None:
        cursor, text = self._cursor, line.strip()
        cursor.allow("wrapper", "skipped text round the patch", "no text round the patch")
        if text.startswith(markers.FENCES):
            fence = text[: len(text) - len(text.lstrip(text[0]))]
            closer = None if text[0] in text[len(fence) :] else fence  # or it is inline code
            cursor.ragged = False
        else:
            closer = self._script.read(text)
        if closer:
            self._closers.append(closer)
            cursor.closer = closer

    def _close(self, line: str) -> None:
        cursor, closer = self._cursor, self._closers.pop()
        cursor.closer = self._closers[-1] if self._closers else None
        cursor.ragged = False
        if closer.startswith(markers.FENCES):
            self._script.end_block()
        else:
            self._script.end_input(line.strip()[len(closer) :])
