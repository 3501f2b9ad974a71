"""A file spelt with one letter for each line, so that lines are searched for as a string is.

Lines that are equal under the comparison share a letter, and all that the patch does not mention
share one more. So the index takes a byte or two for each line, and a search takes linear time.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count, repeat

from ..values.errors import refusal
from ..values.text import each_occurrence
from .compare import Form

_OTHER = "\0"
_MOST_LETTERS = 0x10FFFF


class Index:
    def __init__(self, batches: Iterable[list[str]], form: Form, mentioned: Iterable[str]) -> None:
        keys = dict.fromkeys(map(form, mentioned))
        if len(keys) > _MOST_LETTERS:
            raise refusal("too_large", "this many lines must match exactly, and in file order")
        self._form = form
        self._letters = {key: chr(n) for n, key in enumerate(keys, 1)}
        self._counts: Counter[str] = Counter()
        self._first: dict[str, int] = {}
        self._last: dict[str, int] = {}
        pieces, done = [], 0
        for lines in batches:
            piece = "".join(map(self._letters.get, map(form, lines), repeat(_OTHER)))
            for letter, n in dict(zip(piece[::-1], count(done + len(piece) - 1, -1))).items():
                self._first.setdefault(letter, n)
            self._last.update(zip(piece, count(done)))
            self._counts.update(piece)
            pieces.append(piece)
            done += len(piece)
        self._text = "".join(pieces)
        self._found: dict[str, Sequence[int]] = {}

    def knows(self, lines: Iterable[str]) -> bool:
        return all(self._form(line) in self._letters for line in lines)

    def count(self, line: str) -> int:
        return self._counts[self._letters[self._form(line)]]

    def find(self, lines: Sequence[str]) -> Sequence[int]:
        """Every line at which `lines` start. A slice of the answer copies nothing."""
        word = "".join([self._letters[self._form(line)] for line in lines])
        if not all(letter in self._first for letter in word):
            return ()
        if word not in self._found:
            # One rare line makes the stretch to search a short one.
            low = max(self._first[letter] - n for n, letter in enumerate(word))
            high = min(self._last[letter] - n for n, letter in enumerate(word)) + len(word)
            self._found[word] = memoryview(array("I", each_occurrence(self._text, word, low, high)))
        return self._found[word]
