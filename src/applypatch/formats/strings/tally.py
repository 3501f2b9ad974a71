"""Running counts for string edits. A line that is in both the old and new text is not counted."""

from collections import Counter

from ...values.patch import Count
from ..wrappers.json_stream import JsonStream, Text
from .fields import ROLES
from .markers import CLOSER, DIVIDER, HINT, OPENER, RULE
from .paths import Unclear, path_above

_OLD, _NEW = -1, 1
_SIDES = {"old": _OLD, "new": _NEW, "file_text": _NEW, "insert_text": _NEW}


class _Totals:
    """By path. An edit's path may be told after its lines, or once for the whole call."""

    def __init__(self) -> None:
        self.path = self.outer_path = ""
        self._done: dict[str, tuple[int, int]] = {}
        self._balance: Counter[str] = Counter()
        self._added = self._removed = 0

    def line(self, line: str, side: int) -> None:
        was = self._balance[line]
        self._balance[line] = now = was + side
        self._added += max(now, 0) - max(was, 0)
        self._removed += min(was, 0) - min(now, 0)

    def end_edit(self) -> None:
        if self.path or self._balance:
            self._add(self._done, self.path, self._added, self._removed)
        self.path, self._balance, self._added, self._removed = "", Counter(), 0, 0

    def counts(self) -> list[Count]:
        totals: dict[str, tuple[int, int]] = {}
        for path, lines in (*self._done.items(), (self.path, (self._added, self._removed))):
            self._add(totals, path or self.outer_path, *lines)
        return [Count(path, *lines) for path, lines in totals.items() if path]

    @staticmethod
    def _add(totals: dict[str, tuple[int, int]], path: str, added: int, removed: int) -> None:
        before = totals.get(path, (0, 0))
        totals[path] = before[0] + added, before[1] + removed


class BlocksTally:
    def __init__(self, totals: _Totals | None = None) -> None:
        self._totals = totals or _Totals()
        self._path, self._side, self._follows_hint = "", 0, False
        self._above: list[str] = []

    def read(self, line: str) -> None:
        totals, follows_hint = self._totals, self._follows_hint
        self._follows_hint = HINT.match(line) is not None
        if self._side and CLOSER.match(line):
            totals.end_edit()
            self._side = 0
        elif self._side == _OLD and DIVIDER.match(line):
            self._side = _NEW
        elif self._side:
            if not (self._follows_hint or (follows_hint and line.rstrip() == RULE)):
                totals.line(line, self._side)
        elif OPENER.match(line):
            try:
                self._path = path_above(self._above, self._path, creates=False)
            except Unclear:
                self._path = ""
            totals.path, self._side, self._above = self._path, _OLD, []
        else:
            self._above.append(line)

    def counts(self) -> list[Count]:
        return self._totals.counts()


class EditsTally:
    """For JSON arguments: `feed` it their text, or let it `take` what a stream makes of that."""

    def __init__(self) -> None:
        self._stream, self._totals = JsonStream(), _Totals()
        self._blocks = BlocksTally(self._totals)
        self._unfinished: list[str] = []

    def feed(self, text: str) -> None:
        for part in self._stream.feed(text):
            self.take(part)

    def take(self, part: Text | None) -> None:
        if part is None:
            return self._totals.end_edit()
        self._unfinished.append(part.text)
        if not (part.is_end or "\n" in part.text):
            return None
        *lines, rest = "".join(self._unfinished).split("\n")
        self._unfinished = [] if part.is_end else [rest]
        role = ROLES.get(part.key, "")
        for line in [*lines, rest] if part.is_end and rest else lines:
            if role in _SIDES:
                self._totals.line(line, _SIDES[role])
            elif role == "diff":
                self._blocks.read(line)
            elif role == "path" and part.depth == 1:
                self._totals.outer_path = line
            elif role == "path":
                self._totals.path = line
        return None

    def counts(self) -> list[Count]:
        return self._totals.counts()
