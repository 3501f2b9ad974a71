"""A file as numbered lines, for every step after the exact search. Lines count from 0.

No line is held as an object of its own: each is cut from the text when it is asked for.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice

from ..values.patch import Hunk
from .compare import Form, fold, words_of
from .index import Index
from .readings import Span
from .source import Source

_BATCH = 1 << 14  # characters that are split into lines at a time


class Page:
    def __init__(self, source: Source, hunks: Sequence[Hunk]) -> None:
        """The lines of `hunks` are the quick ones to search for."""
        self.text, self.path = source.text, source.path
        self.sections: list[tuple[int, int]] | None = None
        """Kept here for `blocks`: the line and rank of each heading."""
        self.fences: dict[int, int] = {}
        """Likewise: for each line that closes a code fence, the one that opened it."""
        self.ends: dict[int, int] = {}
        """Likewise: the end of each block that was asked about, by its head."""
        self._guides = [text for hunk in hunks for text in (*hunk.anchors, hunk.heading)]
        self._guides += [hunk.rows[0][1:] for hunk in hunks if hunk.is_landmark]
        self._mentioned = ["", *self._guides, *(row[1:] for hunk in hunks for row in hunk.rows)]
        self._indexes: dict[Form, Index] = {}
        self._starts = array("I" if len(self.text) < 1 << 32 else "Q", [0])
        for lines in self._split(0, len(self.text)):
            sizes = [len(line) + 1 for line in lines]
            self._starts.extend(islice(accumulate(sizes, initial=self._starts[-1]), 1, None))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def line(self, n: int) -> str:
        """Empty outside the file."""
        return self.text[self._starts[n] : self._starts[n + 1] - 1] if 0 <= n < len(self) else ""

    def lines(self, start: int, count: int) -> list[str]:
        return self.text[self.offset(start) : self.offset(start + count)].split("\n")[:-1]

    def batches(self, span: Span) -> Iterator[tuple[int, list[str]]]:
        """The lines of `span`, a few hundred at a time, each batch with its first line's number."""
        first = max(span[0], 0)
        for lines in self._split(self.offset(first), self.offset(span[1])):
            yield first, lines
            first += len(lines)

    def offset(self, n: int) -> int:
        return self._starts[min(max(n, 0), len(self))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def text_from(self, n: int, step: int = 1) -> int:
        """The first line that is not blank, from `n` down (or up). It may be outside the file."""
        while 0 <= n < len(self) and not self.line(n).strip():
            n += step
        return n

    def find(
        self, lines: Sequence[str], form: Form = fold, span: Span | None = None
    ) -> Sequence[int]:
        """Every line at which `lines` start, of those that have them all inside `span`."""
        low, high = span or (0, len(self))
        index = self._index(form)
        if not index.knows(lines):
            index = Index((batch for _, batch in self.batches((low, high))), form, lines)
            return [max(low, 0) + start for start in index.find(lines)]
        found = index.find(lines)
        return found[bisect_left(found, low) : bisect_right(found, high - len(lines))]

    def count(self, line: str) -> int:
        """How often one of the hunks' lines stands in the file, under the loosest comparison."""
        return self._index(fold).count(line)

    def holding(self, text: str) -> Iterator[int]:
        """The lines whose loosest form holds that of `text`, a guide made of whole words."""
        key, spans = fold(text), self._spans_by_word
        choices = [spans.get(word, [(0, len(self))]) for word in words_of(key)]
        for span in min(choices, key=len) if choices else ():
            for first, lines in self.batches(span):
                yield from (n for n, line in enumerate(lines, first) if key in fold(line))

    @cached_property
    def _spans_by_word(self) -> dict[str, list[Span]]:
        spans: dict[str, list[Span]] = {w: [] for w in words_of(fold(" ".join(self._guides)))}
        for start in range(0, len(self), 64):
            text = self.text[self.offset(start) : self.offset(start + 64)]
            for word in spans.keys() & words_of(text if text.isascii() else fold(text)):
                spans[word].append((start, start + 64))
        return spans

    def _index(self, form: Form) -> Index:
        if form not in self._indexes:
            self._indexes[form] = Index(self._split(0, len(self.text)), form, self._mentioned)
        return self._indexes[form]

    def _split(self, start: int, end: int) -> Iterator[list[str]]:
        while start < end:
            stop = self.text.find("\n", min(start + _BATCH, end - 1))
            yield self.text[start:stop].split("\n")
            start = stop + 1
