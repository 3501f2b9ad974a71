"""Finding many texts at once, in time that does not grow with their number."""

from collections.abc import Iterable

from ..values.text import occurrences

_WIDEST_STRIDE = 64
_WORTH_SAMPLING = 256  # texts times stride; below this, `str.find` for each is quicker


class Finder:
    def __init__(self, texts: Iterable[str]) -> None:
        by_stride: dict[int, list[str]] = {}
        for text in dict.fromkeys(texts):
            stride = min(1 << max(len(text).bit_length() - 2, 0), _WIDEST_STRIDE)
            by_stride.setdefault(stride, []).append(text)
        self._plain: list[str] = []
        self._samplers: list[_Sampler] = []
        for stride, group in by_stride.items():
            if len(group) * stride < _WORTH_SAMPLING:
                self._plain += group
            else:
                self._samplers.append(_Sampler(group, stride))

    def search(self, text: str) -> dict[str, list[int]]:
        """The offsets of each text that stands in `text`, in order, overlaps included."""
        found = {one: at for one in self._plain if (at := occurrences(text, one, 0, len(text)))}
        for sampler in self._samplers:
            sampler.search(text, found)
        return found


class _Sampler:
    """Looks at one short piece of the file in every `stride` characters.

    Wherever a text stands, one such piece falls within its first `stride` offsets. So the pieces
    that start at those offsets are all that has to be known.
    """

    def __init__(self, texts: list[str], stride: int) -> None:
        self._texts, self._stride = set(texts), stride
        self._head = min(min(map(len, texts)), 2 * stride)
        self._size = self._head - stride + 1
        self._offsets: dict[str, tuple[int, ...]] = {}
        self._lengths: dict[str, set[int]] = {}
        for text in texts:
            self._lengths.setdefault(text[: self._head], set()).add(len(text))
        for head in self._lengths:
            for offset in range(stride - 1, -1, -1):
                piece = head[offset : offset + self._size]
                if offset not in (known := self._offsets.get(piece, ())):
                    self._offsets[piece] = tuple(sorted((*known, offset), reverse=True))

    def search(self, text: str, found: dict[str, list[int]]) -> None:
        offsets, size = self._offsets, self._size
        samples = range(0, len(text), self._stride)
        for sample in [at for at in samples if text[at : at + size] in offsets]:
            for offset in offsets[text[sample : sample + size]]:
                at = sample - offset
                for length in self._lengths.get(text[at : at + self._head], ()) if at >= 0 else ():
                    if len(one := text[at : at + length]) == length and one in self._texts:
                        found.setdefault(one, []).append(at)
