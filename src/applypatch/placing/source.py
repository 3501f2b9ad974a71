"""A file as the placer searches it. A position is the offset at which a line starts."""

from bisect import bisect_right
from itertools import accumulate

from ..edits import skip_lines
from ..text import BOM
from .compare import fold

_SCANS_PER_INDEX = 24  # building the index costs about this many scans of the text


class Source:
    def __init__(self, original: str, path: str = "", literal: bool = False) -> None:
        self.original, self.path, self.literal = original, path, literal
        text = original
        if not literal:
            text = text.removeprefix(BOM)
            if "\r" in text:
                text = text.replace("\r\n", "\n")
        self.is_original = len(text) == len(original)
        self.text = text if text[-1:] in ("\n", "") else text + "\n"
        """Every line ends in LF here, and there is no byte order mark, unless `literal`."""
        self.headings: list[tuple[int, int]] | None = None
        self._index: Index | None = None
        self._found: dict[tuple[str, bool], list[int]] = {}
        self._cursor = (0, 1)  # a position and its line number

    @property
    def index(self) -> "Index":
        if self._index is None:
            self._index = Index(self.text)
        return self._index

    @property
    def wants_index(self) -> bool:
        return self._index is not None or len(self._found) > _SCANS_PER_INDEX

    def first(self, block: str, start: int) -> int:
        """Where the whole lines of `block` first stand from `start` on, or -1."""
        if start == 0 and self.text.startswith(block):
            return 0
        at = self.text.find("\n" + block, max(start - 1, 0))
        return at + 1 if at >= 0 else -1

    def within(self, block: str, start: int, end: int) -> list[int]:
        """Every position of `block` in `text[start:end]`."""
        found = [at + 1 for at in occurrences(self.text, "\n" + block, max(start - 1, 0), end)]
        return [0, *found] if start <= 0 and self.text.startswith(block, 0, end) else found

    def exact(self, lines: list[str]) -> list[int]:
        key = "\n".join(lines) + "\n", False
        if key not in self._found:
            start, end = 0, len(self.text)
            if self.wants_index:
                first, last = self.index.window(list(map(fold, lines)))
                start, end = self.index.starts[first], self.index.starts[last]
            self._found[key] = self.within(key[0], start, end)
        return self._found[key]

    def loose(self, lines: list[str]) -> list[int]:
        """Every position of `lines` under the loosest comparison."""
        key = "\n".join(lines), True
        if key not in self._found:
            starts = self.index.starts
            self._found[key] = [starts[n] for n in self.index.find(list(map(fold, lines)))]
        return self._found[key]

    def starting_with(self, prefix: str) -> list[int]:
        """The lines that start with `prefix`, after their indentation."""
        key = "\n" + prefix, True
        if key not in self._found:
            text, found, at = self.text, [], self.text.find(prefix)
            while at >= 0:
                start = text.rfind("\n", 0, at) + 1
                if not text[start:at].strip():
                    found.append(start)
                at = text.find(prefix, text.index("\n", at))
            self._found[key] = found
        return self._found[key]

    def line(self, at: int) -> str:
        return self.text[at : self.text.find("\n", at)]

    def lines(self, at: int, count: int) -> list[str]:
        return self.text[at : self.after(at, count)].split("\n")[:-1]

    def after(self, at: int, count: int = 1) -> int:
        return skip_lines(self.text, at, count)

    def number(self, at: int) -> int:
        """The line number at a position. Quick when asked in file order."""
        known, number = self._cursor
        number += self.text.count("\n", known, at) - self.text.count("\n", at, known)
        self._cursor = at, number
        return number

    def position(self, number: int) -> int | None:
        """Where line `number` starts, or would if it were appended. None beyond that."""
        known, known_number = self._cursor if number >= self._cursor[1] else (0, 1)
        at = skip_lines(self.text, known, max(number - known_number, 0))
        if at < len(self.text) and number >= 1:
            self._cursor = at, number
        return at if self.number(at) == number else None


class Index:
    """The file's folded lines, for all but exact matches. It counts lines from 0."""

    def __init__(self, text: str) -> None:
        lines = text.split("\n")[:-1]
        self.starts = list(accumulate([len(line) + 1 for line in lines], initial=0))
        self.keys = list(map(fold, lines))
        self._text = "\n".join(["", *self.keys, ""])
        self._key_starts = list(accumulate([len(key) + 1 for key in self.keys], initial=0))
        self._last = dict(zip(self.keys, range(len(lines)), strict=True))
        self._first = dict(zip(reversed(self.keys), reversed(range(len(lines))), strict=True))

    def __contains__(self, key: str) -> bool:
        return key in self._first

    def window(self, keys: list[str]) -> tuple[int, int]:
        """The only lines among which `keys` can stand. One rare line makes it small."""
        if not all(key in self._first for key in keys):
            return 0, 0
        first = max(self._first[key] - n for n, key in enumerate(keys))
        last = min(self._last[key] - n for n, key in enumerate(keys)) + len(keys)
        return first, max(first, last)

    def find(self, keys: list[str], start: int = 0, end: int | None = None) -> list[int]:
        first, last = self.window(keys)
        first, last = max(first, start), last if end is None else min(last, end)
        if first >= last:
            return []
        starts, block = self._key_starts, "\n".join(["", *keys, ""])
        found = occurrences(self._text, block, starts[first], starts[last] + 1)
        return [bisect_right(starts, at) - 1 for at in found]


def occurrences(text: str, part: str, start: int, end: int) -> list[int]:
    """Every offset of `part` in `text[start:end]`, overlaps included, in linear time."""
    found: list[int] = []
    at = text.find(part, start, end)
    while at >= 0:
        period = at - found[-1] if found else len(part)
        found.append(at)
        if period < len(part):  # in a repeating text, only one more period needs comparing
            tail = part[-period:]
            while text.startswith(tail, at + len(part), end):
                at += period
                found.append(at)
        at = text.find(part, at + 1, end)
    return found
