"""The edits of a round so far, and whether they bear on the next replacement."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from ..values.edits import Edit
from ..values.patch import Replacement
from .finder import Finder
from .literal import sought
from .outcome import Made

_WIDEST = 32  # times the mean length


class Pending:
    def __init__(self, text: str, replacements: Sequence[Replacement]) -> None:
        self._text = text
        watched = [one for replacement in replacements for one in _watched(replacement) if one]
        olds = dict.fromkeys(old for old, _ in map(sought, replacements) if old)
        self.finder = Finder(olds)
        self._new_finder = Finder(one for one in watched if one not in olds)
        # One very long text would have a wide stretch searched round every edit.
        widest = _WIDEST * sum(map(len, watched)) // max(len(watched), 1)
        self._reach = max((len(one) for one in watched if len(one) <= widest), default=1)
        self.edits: list[Edit] = []
        """In order."""
        self._written: set[str] = set()  # the watched texts that an edit has helped to spell
        self._new_lines: list[str] = []
        self._lines: set[str] = set()

    def add(self, made: Made, is_last: bool) -> None:
        for edit in made.edits:
            n = self._insert(edit)
            if not is_last:
                self._watch(n, edit)

    def has_written(self, replacement: Replacement) -> bool:
        """Whether an edit may have made a new place for it."""
        return any(len(one) > self._reach or one in self._written for one in _watched(replacement))

    def has_written_like(self, replacement: Replacement) -> bool:
        """The same, for old text that is read loosely, judged by its longest line."""
        self._lines.update("".join(x.split()) for new in self._new_lines for x in new.split("\n"))
        self._new_lines.clear()
        longest = max(("".join(line.split()) for line in replacement.old.split("\n")), key=len)
        return longest in self._lines

    def touches(self, made: Made) -> bool:
        """Whether it quotes lines that an edit has changed, or inserts in no known order."""
        edits = self.edits
        for start, end in made.spans:
            n = bisect_left(edits, (end,))
            if n and edits[n - 1].end > start:
                return True
        for start, end, _ in made.edits:
            n = bisect_left(edits, (end + 1,))
            if start == end and n and edits[n - 1].end >= start:
                return True
        return False

    def _insert(self, edit: Edit) -> int:
        edits = self.edits
        n = bisect_right(edits, edit)
        # A run of deletions is held as one, so that the text round it is quick to reach.
        if not edit.new and n < len(edits) and edits[n].start == edit.end and not edits[n].new:
            edit = Edit(edit.start, edits.pop(n).end, "")
        if not edit.new and n and edits[n - 1].end == edit.start and not edits[n - 1].new:
            n -= 1
            edit = Edit(edits.pop(n).start, edit.end, "")
        edits.insert(n, edit)
        return n

    def _watch(self, n: int, edit: Edit) -> None:
        before, after = self._before(n), self._after(n)
        start, end = len(before), len(before) + len(edit.new)
        around = before + edit.new + after
        for text, places in (self.finder.search(around) | self._new_finder.search(around)).items():
            if any(at < end and at + len(text) > start for at in places):
                self._written.add(text)
        self._new_lines.append(edit.new)

    def _before(self, n: int) -> str:
        """The text that now leads up to edit `n`, as far back as a watched text could start."""
        text, at = "", self.edits[n].start
        while len(text) < self._reach and at:
            n -= 1
            start, end, new = self.edits[n] if n >= 0 else (0, 0, "")
            text = new[-self._reach :] + self._text[max(end, at - self._reach) : at] + text
            at = start
        return text[-self._reach :]

    def _after(self, n: int) -> str:
        text, at, size = "", self.edits[n].end, len(self._text)
        while len(text) < self._reach and (at < size or n + 1 < len(self.edits)):
            n += 1
            start, end, new = self.edits[n] if n < len(self.edits) else (size, size, "")
            text += self._text[at : min(start, at + self._reach)] + new[: self._reach]
            at = end
        return text[: self._reach]


def _watched(replacement: Replacement) -> tuple[str, ...]:
    """Its old text and, if that would still fit once the edit was made, its new text."""
    old, new = sought(replacement)
    return (old, new) if old in new else (old,)
