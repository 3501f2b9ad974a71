"""The lines of the file that are most like a hunk's, and how the two differ."""

from collections import Counter
from collections.abc import Iterator
from heapq import nlargest
from itertools import zip_longest

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from .. import compare, slips
from ..compare import fold
from ..page import Page
from ..readings import Span
from ..rules.gaps import is_dots
from .facts import Diagnosis, Difference, Remainder

_WIDTH = 300  # characters compared of one line
_MOST_LINES = 2000  # of the hunk
_SLACK = 8  # lines of the file that may lie among the hunk's
_ALIKE = 55  # percent


def diagnose(page: Page, known: Diagnosis) -> Diagnosis:
    quoted = known.hunk.quoted[:_MOST_LINES]
    keys = [fold(slips.without_number(line) or line)[:_WIDTH] for line in quoted]
    unique = set(compare.distinctive(line for line in quoted if page.count(line) == 1))
    start = _most_alike(page, keys, unique, known.miss.region) if known.miss.region else None
    if start is None:
        start = _most_alike(page, keys, unique, (0, len(page)))
    dotted = any(is_dots(line) and not page.count(line) for line in known.hunk.marked("-"))
    known = known._replace(slip="removed_dots" if dotted else None)
    if start is None:
        return known
    rows = _aligned(page, quoted, keys, start)
    rows, remainder = _without_remainder(page, rows)
    numbers = [row.line for row in rows if row.found is not None]
    if not numbers:
        return known
    differing = [row for row in rows if row.quoted != row.found]
    # Whitespace is worth listing only where no word explains the miss.
    worded = [row for row in differing if _folded(row.quoted) != _folded(row.found)]
    pairs = [(row.quoted, row.found) for row in worded if row.quoted and row.found]
    slip = known.slip or next(filter(None, (slips.slip_between(*pair) for pair in pairs)), None)
    differences = tuple(worded or differing)
    lines = numbers[0], numbers[-1] + 1
    return known._replace(lines=lines, differences=differences, remainder=remainder, slip=slip)


def _folded(line: str | None) -> str | None:
    return line and fold(line)


def _most_alike(page: Page, keys: list[str], unique: set[str], span: Span) -> int | None:
    """The line at which `keys` most nearly start. The longest of them vote."""
    voters = sorted(filter(keys.__getitem__, range(len(keys))), key=lambda n: -len(keys[n]))[:6]
    best: dict[int, list[tuple[float, int]]] = {n: [] for n in voters}
    for first, batch in page.batches(span):
        lines = [line.strip()[:_WIDTH] for line in batch]
        for n in voters:
            floor = best[n][-1][0] + 0.01 if len(best[n]) == 20 else _ALIKE
            alike = _alike(keys[n], lines, floor) if floor <= 100 else []
            best[n] = nlargest(20, best[n] + [(score, n - first - k) for score, k in alike])
    votes: Counter[int] = Counter()
    for score, negated in (vote for n in voters for vote in best[n]):
        votes[-negated] += int(score)
    starts = [start for start, _ in votes.most_common(40)]

    def merit(start: int) -> tuple[int, float]:
        """A line that stands just once says more than any likeness."""
        lines = page.lines(start, len(keys))
        same = (key for key, line in zip(keys, lines, strict=False) if key == fold(line))
        return sum(map(len, unique.intersection(same))), compare.likeness(keys, lines)

    return max(starts, key=merit, default=None)


def _alike(key: str, lines: list[str], floor: float) -> list[tuple[float, int]]:
    """The score and index of the lines that are like `key`, or that start with it."""
    found = process.extract(key, lines, scorer=fuzz.ratio, limit=20, score_cutoff=floor)
    scores = {k: score for _, score, k in found}
    if len(key) >= 8 and key in "\n".join(lines):
        scores |= {k: max(scores.get(k, 0), 90) for k, line in enumerate(lines) if key in line}
    return [(score, k) for k, score in scores.items()]


def _aligned(page: Page, quoted: list[str], keys: list[str], start: int) -> list[Difference]:
    """Each quoted line beside the file's that answers to it, with the file's others between."""
    top = max(start - _SLACK, 0)
    found = page.lines(top, start - top + len(keys) + _SLACK)
    real = [fold(line)[:_WIDTH] for line in found]
    in_step = [(n, n + start - top) for n in range(len(keys)) if 0 <= n + start - top < len(real)]
    stretches = Indel.editops(keys, real).as_matching_blocks()
    worded = [m for m in stretches if compare.distinctive(keys[m.a : m.a + m.size])]
    with_gaps = [(m.a + k, m.b + k) for m in worded for k in range(m.size)]

    def agreement(pairs: list[tuple[int, int]]) -> int:
        return sum(keys[a] == real[b] and compare.is_distinctive(keys[a]) for a, b in pairs)

    return list(_between(quoted, found, top, max(in_step, with_gaps, key=agreement)))


def _answers(key: str, real: str) -> bool:
    return key == real or bool(key and real and (key in real or fuzz.ratio(key, real) >= _ALIKE))


def _between(
    quoted: list[str], found: list[str], top: int, same: list[tuple[int, int]]
) -> Iterator[Difference]:
    """The pairs of lines in `same`, and those that lie before, between and after them."""
    if not same:
        return
    (a, b), last = same[0], same[-1]
    yield from (Difference(top, line, None) for line in quoted[: max(a - b, 0)])
    done = max(a - b, 0), max(b - a, 0)
    for a, b in [*same, (len(quoted), last[1] + len(quoted) - last[0])]:
        rest = zip_longest(quoted[done[0] : a], found[done[1] : b])
        for k, (one, other) in enumerate(rest):
            yield Difference(top + min(done[1] + k, b), one, other)
        if a < len(quoted):
            yield Difference(top + b, quoted[a], found[b])
        done = a + 1, b + 1


def _without_remainder(
    page: Page, rows: list[Difference]
) -> tuple[list[Difference], Remainder | None]:
    """Take off the lines at one end that are nothing like the file's, and look for them."""
    held = [
        n
        for n, row in enumerate(rows)
        if row.quoted and row.found and compare.is_distinctive(row.quoted)
        if _answers(fold(slips.without_number(row.quoted))[:_WIDTH], fold(row.found)[:_WIDTH])
    ]
    if not held:
        return rows, None
    first, last = held[0], held[-1] + 1
    while last < len(rows) and _folded(rows[last].quoted) == _folded(rows[last].found):
        last += 1
    while first and _folded(rows[first - 1].quoted) == _folded(rows[first - 1].found):
        first -= 1
    for kept, rest in ((rows[: last + 1], rows[last:]), (rows[max(first - 1, 0) :], rows[:first])):
        lines = [row.quoted for row in rest if row.quoted is not None]
        if worded := [line for line in lines if compare.is_distinctive(line)]:
            here = rows[first].line
            start = min(page.find(lines)[:1000], key=lambda n: abs(n - here), default=None)
            if start is not None or len(lines) > 1:
                span = None if start is None else (start, start + len(lines))
                return kept, Remainder(worded[0].strip(), span)
    return rows, None
