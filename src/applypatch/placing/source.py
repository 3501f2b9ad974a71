"""A file as the placer searches it. A position is the offset at which a line starts."""

from collections.abc import Sequence

from ..values.edits import skip_lines
from ..values.text import BOM, occurrences
from .compare import fold
from .index import Index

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
        self._found: dict[tuple[str, str], Sequence[int]] = {}
        self._cursor = (0, 1)  # a position and its line number

    @property
    def index(self) -> Index:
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
        at = self.text.find("\n" + block, start and start - 1)
        return at + 1 if at >= 0 else -1

    def within(self, block: str, start: int, end: int) -> list[int]:
        """Every position of `block` in `text[start:end]`."""
        found = occurrences(self.text, "\n" + block, start and start - 1, end)
        found = found and [at + 1 for at in found]
        return [0, *found] if start <= 0 and self.text.startswith(block, 0, end) else found

    def exact(self, lines: list[str]) -> Sequence[int]:
        """Every position of `lines`."""
        block = "\n".join(lines) + "\n"
        if ("exact", block) not in self._found:
            start, end = 0, len(self.text)
            if self.wants_index:
                first, last = self.index.window(list(map(fold, lines)))
                start, end = self.index.starts[first], self.index.starts[last]
            self._found["exact", block] = _sliceable(self.within(block, start, end))
        return self._found["exact", block]

    def loose(self, lines: list[str]) -> Sequence[int]:
        """Every position of `lines` under the loosest comparison."""
        key = "loose", "\n".join(lines)
        if key not in self._found:
            starts, found = self.index.starts, self.index.find(list(map(fold, lines)))
            self._found[key] = _sliceable([starts[n] for n in found])
        return self._found[key]

    def reading(self, words: str) -> Sequence[int]:
        """The lines that are `words` and whitespace around them. It needs no index."""
        if ("reading", words) not in self._found:
            text, found, at = self.text, [], self.text.find(words)
            while at >= 0:
                start, end = text.rfind("\n", 0, at) + 1, text.index("\n", at)
                if text[start:end].strip() == words:
                    found.append(start)
                at = text.find(words, end)
            self._found["reading", words] = found
        return self._found["reading", words]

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


def _sliceable(starts: list[int]) -> Sequence[int]:
    """Narrowing a view copies nothing, which matters when thousands of places fit."""
    if len(starts) < 1000:
        return starts
    from array import array

    return memoryview(array("q", starts))
