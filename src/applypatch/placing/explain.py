"""Recovery blocks: real, numbered lines of the file, chosen so that the next try works.

Only a refusal loads this module, and rapidfuzz with it. Similarity explains; it never places.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from ..values.edits import line_start
from ..values.patch import Hunk
from ..values.text import escape, printable
from . import blocks, compare
from .placer import locate
from .slot import Slot
from .source import Source

_CANDIDATES_SHOWN = 5
_MOST_PLACES_TRIED = 500  # with more, a line number is offered rather than a landmark
_WIDTH = 160  # characters shown of one line
_BLOCK_BYTES = 2200


def explain(slots: list[Slot], n: int, strict: bool) -> tuple[str, list[int]]:
    """The recovery block for failed hunk `n`, and the line numbers that it is about."""
    slot = slots[n]
    source, miss = slot.source, slot.miss
    assert miss
    numbers = [source.number(at) for at in miss.places[:40]]
    if miss.code == "ambiguous":
        return "\n".join(_candidates(slots, n, numbers, strict)), numbers
    if miss.code == "already_applied":
        shown = excerpt(source, miss.places[0], len(slot.hunk.result))
        advice = "If that is what you meant, leave this hunk out and send the rest again."
        return "\n".join([f"Already at line {numbers[0]}:", *shown, advice]), numbers
    if miss.places:
        shown = excerpt(source, miss.places[0], len(slot.quoted) if miss.code != "overlap" else 1)
        return "\n".join([f"At line {numbers[0]}:", *shown]), numbers
    if not slot.quoted:
        return "", []
    return _nearest(slot, miss.region)


def excerpt(source: Source, start: int, count: int, budget: int = _BLOCK_BYTES) -> list[str]:
    """Numbered lines with two around, and `>>` on the `count` lines from `start`."""
    first, top = source.number(start), line_start(source.text, start, up=2)
    number = source.number(top)
    lines = source.lines(top, first - number + count + 2)
    digits = len(str(number + len(lines)))

    def row(n: int) -> str:
        flag = ">>" if first <= number + n < first + count else "  "
        return f"{flag} {number + n:>{digits}} | {printable(lines[n], _WIDTH)}"

    half = 15
    while True:
        cut = len(lines) > 2 * half + 1
        rows = [row(n) for n in range(half if cut else len(lines))]
        rows += ["   ...", *map(row, range(len(lines) - half, len(lines)))] if cut else []
        size = len("\n".join(rows).encode())
        if size <= budget:
            return rows
        if half == 3:
            return [printable(text, budget // 32) for text in rows]
        half -= 1


def _candidates(slots: list[Slot], n: int, numbers: list[int], strict: bool) -> Iterator[str]:
    slot = slots[n]
    assert slot.miss
    places = slot.miss.places
    for k, start in enumerate(places[:_CANDIDATES_SHOWN]):
        yield f"Candidate {k + 1}, line {numbers[k]}:"
        yield from excerpt(slot.source, start, len(slot.quoted), _BLOCK_BYTES // 3)
        yield from _selector(slots, n, start, strict)
    if len(places) > _CANDIDATES_SHOWN:
        more = ", ".join(map(str, numbers[_CANDIDATES_SHOWN:]))
        yield f"Also at lines {more}" + (", ..." if len(places) > len(numbers) else ".")


def _selector(slots: list[Slot], n: int, start: int, strict: bool) -> list[str]:
    """Advice that selects the place at `start`. It is given only once it has been seen to work."""
    source, hunk = slots[n].source, slots[n].hunk
    before = [slot.hunk for slot in slots[max(n - 4, 0) : n] if not slot.miss]
    after = [slot.hunk for slot in slots[n + 1 : n + 3] if not slot.miss]

    def selects(*hunks: Hunk) -> bool:
        tried = locate(source, [*before, *hunks, *after], "markers", strict)
        mine = tried[len(before) : len(before) + len(hunks)]
        return not any(slot.miss for slot in mine) and list(mine[-1].starts) == [start]

    is_cheap = not hunk.quoted or len(source.exact(hunk.quoted)) < _MOST_PLACES_TRIED
    for lines in _landmarks(source, start) if is_cheap else ():
        if selects(*[Hunk((" " + line,)) for line in lines], hunk):
            rows = [row for line in lines for row in ("@@", " " + line)]
            return ["To select it, put this landmark before the hunk's @@ line:", *rows]
    number = source.number(start)
    if hunk.quoted and selects(hunk._replace(line=number, anchors=())):
        sizes = f"-{number},{len(hunk.quoted)} +{number},{len(hunk.result)}"
        return ["To select it, make this the hunk's @@ line:", f"@@ {sizes} @@"]
    return ["To select it, quote more of the lines around it."]


def _landmarks(source: Source, start: int) -> Iterator[list[str]]:
    """Lines above `start` that might select it: the heads of its blocks, then its neighbours."""

    def usable(places: Sequence[int]) -> list[str]:
        lines = [source.line(at) for at in places if at < start]
        return [x for x in lines if compare.is_distinctive(x) and printable(x, _WIDTH) == x]

    if start < len(source.text):
        heads = usable(list(islice(blocks.enclosing(source, start), 4)))
        yield from ([head] for head in heads)
        yield from ([outer, heads[0]] for outer in heads[1:])
    above = sorted({line_start(source.text, start, up) for up in range(1, 7)}, reverse=True)
    yield from ([line] for line in usable(above))


def _nearest(slot: Slot, region: tuple[int, int] | None) -> tuple[str, list[int]]:
    source, index = slot.source, slot.source.index
    if "\r" in source.text and source.text.count("\n") == 1:
        return "The file's lines end in a lone CR, and only LF and CRLF end lines here.", []
    if region is None and slot.hunk.anchors and slot.quoted != [slot.hunk.anchors[-1]]:
        region = _anchored_region(source, slot.hunk.anchors[-1])
    low, high = (source.number(at) - 1 for at in region or (0, len(source.text)))
    wanted = [compare.fold(line)[:300] for line in slot.quoted]
    keys = [key[:300] for key in index.keys[low:high]]
    line = _most_alike(wanted, keys)
    if line is None:
        if not keys:
            return "The file is empty.", []
        shown = excerpt(source, index.starts[low], 0)
        return "\n".join(["Nothing like these lines is there. It starts:", *shown]), []
    first, last, difference = _aligned(slot, wanted, max(low + line, 0))
    shown = excerpt(source, index.starts[first], last - first)
    return "\n".join([f"Near line {first + 1}:", *shown, *difference]), [first + 1]


def _anchored_region(source: Source, anchor: str) -> tuple[int, int] | None:
    from .guides import lines_named

    marks = lines_named(source, anchor)
    return blocks.own_block(source, marks[0]) if len(marks) == 1 else None


def _most_alike(wanted: list[str], keys: list[str]) -> int | None:
    """The line at which `wanted` most nearly starts. Its longest lines vote."""
    votes: Counter[int] = Counter()
    voters = sorted(range(len(wanted)), key=lambda n: -len(wanted[n]))[:6]
    for n in voters:
        alike = process.extract(wanted[n], keys, scorer=fuzz.ratio, limit=20, score_cutoff=45)
        for _, score, line in alike if wanted[n] else ():
            votes[line - n] += int(score)
    text = "\n".join(wanted)[:3000]

    def likeness(line: int) -> float:
        return fuzz.ratio(text, "\n".join(keys[max(line, 0) : line + len(wanted)])[:3000])

    return max((line for line, _ in votes.most_common(40)), key=likeness, default=None)


def _aligned(slot: Slot, wanted: list[str], line: int) -> tuple[int, int, list[str]]:
    """The file's lines that answer to the hunk's, and the first pair that differs."""
    source, index = slot.source, slot.source.index
    top, size = max(line - 3, 0), min(len(wanted), 2000)
    keys = [key[:300] for key in index.keys[top : line + size + 8]]
    same = [m for m in Levenshtein.editops(wanted[:size], keys).as_matching_blocks() if m.size]
    same = [m for m in same if any(wanted[m.a : m.a + m.size])]
    first, last = line, line + size
    if same and not (wanted[0] and index.keys[line : line + 1] == wanted[:1]):
        first = max(top + same[0].b - same[0].a, 0)
    if same:
        last = top + same[-1].b + size - same[-1].a
    first = min(first, len(index.keys) - 1)
    last = min(max(last, first + 1), len(index.keys))
    found = source.lines(index.starts[first], len(wanted))
    pairs = list(enumerate(zip(slot.quoted, [*found, None], strict=False), first + 1))
    for form in (compare.fold, str):  # a difference in the words is the likelier cause
        for number, (quoted, real) in pairs:
            if real is None:
                return first, last, [f"The file ends before: {_spelt_out(quoted, '')}"]
            if form(quoted) != form(real):
                quoted_row = f"  quoted: {_spelt_out(quoted, real)}"
                found_row = f"  found:  {_spelt_out(real, quoted)}"
                return first, last, [f"First difference, line {number}:", quoted_row, found_row]
    return first, last, []


def _spelt_out(line: str, other: str) -> str:
    """`line` around its first difference from `other`, with what the eye would miss escaped."""
    same = next((n for n, (a, b) in enumerate(zip(line, other, strict=False)) if a != b), None)
    same = min(len(line), len(other)) if same is None else same
    start = same - 40 if same > _WIDTH - 40 else 0
    shown = line[start : start + _WIDTH]
    theirs = set(other)
    text = "".join(escape(c) if c == "\t" or not (c.isascii() or c in theirs) else c for c in shown)
    text = f'{"..." * bool(start)}"{printable(text)}"{"..." * (start + _WIDTH < len(line))}'
    indent = compare.indent_of(line)
    if indent != compare.indent_of(other) and line.strip() == other.strip():
        text += f" (indented by {indent.count(' ')} spaces and {indent.count(chr(9))} tabs)"
    return text
