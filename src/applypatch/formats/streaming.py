"""A patch that arrives in pieces."""

from ..values.patch import Count, Patch
from .recognise import parse
from .tally import Tally


class Parser:
    """Takes a patch in pieces of any size. It is judged whole, by `finish`."""

    def __init__(self, *, strict: bool = False, strip: int | None = None) -> None:
        self._strict, self._strip = strict, strip
        self._pieces: list[str] = []
        self._tallied = 0
        self._tally = Tally()
        self._patch: Patch | None = None

    def feed(self, text: str) -> None:
        self._pieces.append(text)

    def counts(self) -> list[Count]:
        """Lines added and removed so far, for each section that has begun."""
        if self._patch:
            return [operation.lines_changed() for operation in self._patch.operations]
        self._tally.feed("".join(self._pieces[self._tallied :]))
        self._tallied = len(self._pieces)
        return self._tally.counts()

    def finish(self) -> Patch:
        self._patch = parse("".join(self._pieces), strict=self._strict, strip=self._strip)
        return self._patch
