"""A hunk at its place, cut into runs of changes, each with the lines next to it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ..values.patch import Hunk
from .compare import indent_of
from .page import Page


class Pair(NamedTuple):
    """A quoted line, and the file's line that answers to it."""

    quoted: str
    real: str

    @property
    def is_level(self) -> bool:
        return indent_of(self.quoted) == indent_of(self.real)


class Run(NamedTuple):
    """Removed and added rows with no context among them. Its neighbours are never blank."""

    rows: range
    added: list[str]
    removed: list[Pair]
    above: Pair | None
    """The context line above it, if the hunk quotes one."""
    below: Pair | None
    line_above: int
    """The file's line above it, quoted or not."""
    line_below: int

    @property
    def neighbours(self) -> list[Pair]:
        return [pair for pair in (self.above, *self.removed, self.below) if pair]


def pairs_of(page: Page, hunk: Hunk, start: int) -> list[Pair]:
    quoted = hunk.quoted
    return list(map(Pair, quoted, page.lines(start, len(quoted))))


def runs_of(page: Page, hunk: Hunk, start: int) -> Iterator[Run]:
    pairs, line = pairs_of(page, hunk, start), start

    def pair_at(n: int) -> Pair | None:
        return pairs[n - start] if start <= n < start + len(pairs) else None

    for is_context, group in groupby(range(len(hunk.rows)), lambda n: hunk.rows[n][0] == " "):
        numbers = list(group)
        added = [hunk.rows[n][1:] for n in numbers if hunk.rows[n][0] == "+"]
        first, line = line, line + len(numbers) - len(added)
        if not is_context:
            removed = [pair for pair in pairs[first - start : line - start] if pair.real.strip()]
            above, below = page.text_from(first - 1, -1), page.text_from(line)
            rows = range(numbers[0], numbers[-1] + 1)
            yield Run(rows, added, removed, pair_at(above), pair_at(below), above, below)


def solid(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line.strip()]
