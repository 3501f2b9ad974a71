"""A file's lines in their loosest form, for every search that is not exact."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from ..values.text import occurrences
from .compare import fold


class Index:
    """A key is a folded line. Lines count from 0."""

    def __init__(self, text: str) -> None:
        lines = text.split("\n")[:-1]
        self.starts = list(accumulate([len(line) + 1 for line in lines], initial=0))
        self.keys = list(map(fold, lines))
        self._text = "\n".join(["", *self.keys, ""])
        self._key_starts = list(accumulate([len(key) + 1 for key in self.keys], initial=0))
        self._sorted: list[str] = []
        self._last = dict(zip(self.keys, range(len(lines)), strict=True))
        self._first = dict(zip(reversed(self.keys), reversed(range(len(lines))), strict=True))

    def beginning(self, prefix: str) -> Iterator[str]:
        """The distinct keys that start with `prefix`."""
        self._sorted = self._sorted or sorted(self._first)
        for n in range(bisect_left(self._sorted, prefix), len(self._sorted)):
            if not self._sorted[n].startswith(prefix):
                break
            yield self._sorted[n]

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

    def find_but_for(self, keys: list[str], k: int) -> list[int]:
        """The lines at which key `k` would stand, wherever all the other keys fit."""
        above, below = keys[:k], keys[k + 1 :]
        if len("".join(above)) > len("".join(below)):
            lines = [n + k for n in self.find(above) if n + k < len(self.keys)]
            return [n for n in lines if self.keys[n + 1 : n + 1 + len(below)] == below]
        lines = [n - 1 for n in self.find(below) if n > k] if below else []
        return [n for n in lines if self.keys[n - k : n] == above]
