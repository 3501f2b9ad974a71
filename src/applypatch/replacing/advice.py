"""What only a string edit needs to be told. All else is explained as a hunk's miss is."""

import json
from collections.abc import Iterator, Sequence

from ..placing.compare import fold
from ..placing.explain.candidates import SHOWN
from ..placing.explain.excerpts import WIDTH
from ..placing.source import Source
from ..values.edits import line_start, skip_lines
from ..values.patch import Replacement
from ..values.text import printable
from . import words
from .outcome import Failure

_MOST_AROUND = 320  # characters on either side
_SHOWN_AROUND = 30
_MOST_SEARCHED = 1_000_000  # characters
_ALIKE = 80  # percent
_ESCAPES = {"\\n": "\n", "\\t": "\t", '\\"': '"'}


def own_words(source: Source, replacement: Replacement, failure: Failure) -> str:
    """The recovery block, or nothing if lines of the file say it better."""
    old, offsets = replacement.old, failure.offsets
    if failure.miss.code == "no_match" and not offsets:
        return _escaped(source, old) or _within_a_line(source, old)
    is_text = replacement.style in ("text", "unordered")
    if failure.miss.code == "ambiguous" and is_text and _lines_will_not_do(source.text, offsets):
        return "\n".join(_candidates(source, old, offsets))
    return ""


def _escaped(source: Source, old: str) -> str:
    plain = old
    for escape, character in _ESCAPES.items():
        plain = plain.replace(escape, character)
    if plain == old or (at := source.text.find(plain)) < 0:
        return ""
    used = " and ".join(escape for escape in _ESCAPES if escape in old)
    return (
        f"The old text is escaped twice: it has a backslash of its own in {used}. Without those it "
        f"stands at line {source.number(at)}. Escape the old text and the new just once."
    )


def _within_a_line(source: Source, old: str) -> str:
    """The nearest text, where that is only part of a line. Whole lines would hide or cut it."""
    from rapidfuzz import fuzz, process

    if "\n" in old or not 4 <= len(old := old.strip()) <= WIDTH:
        return ""
    lines = source.text[:_MOST_SEARCHED].split("\n")
    longer = {n: fold(line) for n, line in enumerate(lines) if len(line) >= len(old)}
    best = process.extractOne(old, longer, scorer=fuzz.partial_ratio, score_cutoff=_ALIKE)
    if not best or len(best[0]) < 1.5 * len(old):
        return ""
    line = lines[best[2]]
    span = fuzz.partial_ratio_alignment(old, line)
    assert span
    near = line[max(span.dest_start - _SHOWN_AROUND, 0) : span.dest_end + _SHOWN_AROUND]
    return f"The nearest text is in line {best[2] + 1}: {_quoted(near)}"


def _quoted(text: str) -> str:
    return printable(json.dumps(text, ensure_ascii=False))


def _lines_will_not_do(text: str, offsets: Sequence[int]) -> bool:
    """Whether places share a line, or are in lines that nobody should have to retype."""
    starts = [line_start(text, at) for at in offsets[:SHOWN]]
    is_shared = len(set(starts)) < len(starts)
    return is_shared or any(skip_lines(text, start, 1) - start > WIDTH for start in starts)


def _candidates(source: Source, old: str, offsets: Sequence[int]) -> Iterator[str]:
    text = source.text
    for k, at in enumerate(offsets[:SHOWN], 1):
        yield f"Candidate {k}, line {source.number(at)}, column {at - line_start(text, at) + 1}:"
        if len(old) <= _MOST_AROUND and (unique := _unique_around(text, at, at + len(old))):
            yield f"To select it, make this the old text: {_quoted(unique)}"
        else:
            yield "To select it, quote more of the text around it."
    if offsets[SHOWN:]:
        yield f"There are {len(offsets) - SHOWN} more."


def _unique_around(text: str, start: int, end: int) -> str | None:
    """A little more than `text[start:end]`, in whole words, that stands nowhere else."""
    more = 10
    while more <= _MOST_AROUND:
        low, high = max(start - more, 0), min(end + more, len(text) - 1)
        low -= len(words.last_word(text[max(low - more, 0) : low]))
        high += len(words.first_word(text[high : high + more]))
        around = text[low : max(high, end)]
        if text.find(around) == text.rfind(around):
            return around
        more *= 2
    return None
