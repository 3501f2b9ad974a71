"""A large text after its edits, read in parts so that it need never be held a second time."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

_PART = 1 << 16  # characters


class Spliced:
    """It has the length and the slices of the edited text, and `str` builds the whole.

    `Spliced("a\\nb\\n", [(2, 4, "c\\n")])[1:3]` is `"\\nc"`.
    """

    def __init__(self, text: str, edits: Iterable[tuple[int, int, str]]) -> None:
        self._pieces: list[tuple[str, int]] = []  # a string, and where in it the piece starts
        self._offsets = [0]  # of each piece in the result, and then of the end
        self._whole: str | None = None
        at = 0
        for start, end, new in (*edits, (len(text), len(text), "")):
            self._pieces += (text, at), (new, 0)
            offset = self._offsets[-1] + start - at
            self._offsets += offset, offset + len(new)
            at = end

    def __len__(self) -> int:
        return self._offsets[-1]

    def __getitem__(self, span: slice) -> str:
        start, end, _ = span.indices(len(self))
        n, parts = bisect_right(self._offsets, start) - 1, []
        while start < end:
            (text, first), stop = self._pieces[n], min(end, self._offsets[n + 1])
            shift = first - self._offsets[n]
            parts.append(text[start + shift : stop + shift])
            start, n = stop, n + 1
        return "".join(parts)

    def __str__(self) -> str:
        if self._whole is None:
            self._whole = self[:]
        return self._whole

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str | Spliced):
            return NotImplemented
        return len(self) == len(other) and all(map(str.__eq__, parts_of(self), parts_of(other)))

    def __hash__(self) -> int:
        return hash(str(self))


Text = str | Spliced


def parts_of(text: Text) -> Iterator[str]:
    for start in range(0, len(text), _PART):
        yield text[start : start + _PART]
