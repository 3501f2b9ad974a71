"""The lines outside every section. Each is a known wrapper or harmless prose, or is refused."""

import re
from typing import NamedTuple

from ...values.patch import Operation
from .. import markers
from ..cursor import STOP, Cursor
from ..diffs import commits, notices
from ..markers import A_HEADER
from .shell import Delivery, Script
from .words import opened_quote

_BEGIN = f"*** {markers.BEGIN}"
# Pieces of an edit that no section has claimed, each with what was expected.
_STRAY_EDITS = {
    r"\+\+\+ \S": "a --- line above this one, at the margin",
    r".*?\\n(?:\*\*\* |@@|\+\+\+ )": "line breaks in place of \\n, or JSON with no text round it",
    r"\s*+(?:[<-]{3,}+ SEARCH|[>+]{3,}+ REPLACE)": "one format: send the blocks on their own",
    r".*?\"old_?(?i:string|str|text)\"\s*:": "JSON with no text round it",
    r"[\s>]*+(?:@@+ -\d|\+\+\+ \S|diff --git |\\ No newline)": A_HEADER,
}
# What a shell would have changed inside each kind of quote.
_ESCAPES = {"'": re.compile(r"""'\\''|'"'"'"""), '"': re.compile(r"""\\["$`\\]""")}
_HALF_A_HEADER = re.compile(r'--- (?:"?a/|/dev/null|[^\t]+\t)')
_SIGNATURE = re.compile(r"--\s*$|\d+\.\d+|-{4,}\S*$")  # git's version, or a MIME boundary


class Block(NamedTuple):
    """A code fence, here-document or here-string that is still open."""

    closer: str
    holds_patch: bool
    """If so, it is no place for prose, and a bullet in it is a removed line."""


class Surroundings:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._script = Script(cursor)
        self._blocks: list[Block] = []
        self._deliveries: dict[int, Delivery] = {}
        self._commit_starts_at: int | None = None  # counted in operations
        self._quote: str | None = None  # of the shell, open round the current line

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
        self._follow_quote(line, begins)
        cursor.enveloped = begins
        cursor.at += 1

    def carry(self, start: int) -> None:
        """Note which command, if any, carries the section that was just read from line `start`."""
        if self._blocks:
            self._blocks[-1] = self._blocks[-1]._replace(holds_patch=True)
        if self._quote:
            self._check_is_unescaped(_ESCAPES[self._quote], start)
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

    def _follow_quote(self, line: str, begins: bool) -> None:
        if begins and line.endswith(("'", '"')):
            self._quote = line[-1]
        elif not self._quote:
            self._quote = opened_quote(line)
        elif line.count(self._quote) % 2:
            self._quote = None

    def _check_is_unescaped(self, escape: re.Pattern[str], start: int) -> None:
        cursor = self._cursor
        for at in range(start, cursor.at):
            if escape.search(cursor.lines[at]):
                message = "this line may be escaped for the shell: send the patch alone, unescaped"
                raise cursor.refuse(message, at=at)

    def _check_is_no_edit(self, line: str) -> None:
        cursor = self._cursor
        for pattern, expected in _STRAY_EDITS.items():
            if re.match(pattern, line):
                raise cursor.refuse(f"expected {expected}")
        if markers.looks_like_marker(line):
            raise cursor.refuse(f"expected {A_HEADER}")
        if _HALF_A_HEADER.match(line):
            is_last = cursor.lines[cursor.at + 1] == STOP
            raise cursor.refuse(
                "expected a +++ line after this", "truncated" if is_last else "parse_error"
            )
        if markers.looks_like_change(line) or self._may_be_removed(line):
            raise cursor.refuse(f"this change is outside any section; expected {A_HEADER}")
        follows_diff = self._commit_starts_at not in (None, len(cursor.operations))
        if follows_diff and commits.is_summary(line):
            raise cursor.refuse("the commit's message holds a diff: send the commit's diff alone")

    def _may_be_removed(self, line: str) -> bool:
        """Whether a line that is a bullet or an option elsewhere could be a hunk's row here."""
        cursor = self._cursor
        if not line.startswith("-") or line == "---":
            return False
        in_patch = self._blocks and self._blocks[-1].holds_patch and not markers.is_rule(line)
        return bool(in_patch) or cursor.ragged

    def _read_prose(self, line: str) -> None:
        cursor, text = self._cursor, line.strip()
        cursor.allow("wrapper", "skipped text round the patch", "no text round the patch")
        is_diff = False
        if text.startswith(markers.FENCES):
            fence = text[: len(text) - len(text.lstrip(text[0]))]
            closer = None if text[0] in text[len(fence) :] else fence  # or it is inline code
            is_diff = text[len(fence) :].strip() in ("diff", "patch")
            cursor.ragged = False
        else:
            above = cursor.lines[cursor.at - 1]
            if line.startswith(" ") and markers.is_marker(above, markers.END):
                cursor.ragged = True  # context: the end marker may have come too soon
            closer = self._script.read(text)
        if closer:
            self._blocks.append(Block(closer, is_diff))
            cursor.closer = closer

    def _close(self, line: str) -> None:
        cursor, closer = self._cursor, self._blocks.pop().closer
        cursor.closer = self._blocks[-1].closer if self._blocks else None
        cursor.ragged = False
        if closer.startswith(markers.FENCES):
            self._script.end_block()
        else:
            self._script.end_input(line.strip()[len(closer) :])
