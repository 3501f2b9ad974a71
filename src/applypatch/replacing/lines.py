"""A change to part of a text, as edits of whole lines."""

from collections.abc import Sequence

from ..placing.source import Source
from ..values.edits import Edit, between
from .outcome import Made


def end_of(source: Source) -> int:
    """Where the file's own text ends: a source gives the last line an LF if it has none."""
    return len(source.text) - (source.original[-1:] != "\n" and bool(source.text))


def replaced(source: Source, starts: Sequence[int], size: int, new: str) -> Made:
    """`new` in place of `size` characters at each of `starts`, which are in order and apart."""
    text, edits, spans, final_newline = source.text, [], [], None
    n, count = 0, len(starts)
    while n < count:
        at = first = text.rfind("\n", 0, starts[n]) + 1
        pieces: list[str] = []
        last, is_whole = first, True  # whether the pieces so far end a line
        while n < count and (starts[n] < last or not pieces):
            piece = text[at : starts[n]] + new
            pieces.append(piece)
            at, n = starts[n] + size, n + 1
            is_whole = piece[-1] == "\n" if piece else is_whole
            if is_whole and text[at - 1] == "\n":
                last = at
            elif at >= last:
                last = text.find("\n", at) + 1 or at
        lines = "".join(pieces) + text[at:last]
        if last == len(text):
            lines, final_newline = _last_lines(source, lines)
        edits += changed_lines(first, text[first:last], lines)
        spans.append((first, last))
    return Made(edits, spans, final_newline)


def changed_lines(start: int, old: str, new: str) -> list[Edit]:
    """The edits from `old`, which stands at `start`, to `new`. Lines that they share are kept."""
    before, after = old.split("\n"), new.split("\n")
    head, tail, most = 0, 1, min(len(before), len(after))
    skipped = 0
    while head < most - 1 and before[head] == after[head]:
        skipped += len(before[head]) + 1
        head += 1
    kept = 0
    while tail < most - head and before[-1 - tail] == after[-1 - tail]:
        kept += len(before[-1 - tail]) + 1
        tail += 1
    start, old, new = (
        start + skipped,
        old[skipped : len(old) - kept],
        new[skipped : len(new) - kept],
    )
    if set(before[head:-tail]).isdisjoint(after[head:-tail]):
        return [Edit(start, start + len(old), new)] if old or new else []
    return [Edit(start + a, start + b, lines) for a, b, lines in between(old, new)]


def joined(edits: list[Edit]) -> list[Edit]:
    """The same change, with each run of edits that touch as one."""
    if len(edits) == 1:
        return edits
    runs: list[list[Edit]] = []
    for edit in edits:
        if runs and runs[-1][-1].end == edit.start:
            runs[-1].append(edit)
        else:
            runs.append([edit])
    return [Edit(run[0].start, run[-1].end, "".join([edit.new for edit in run])) for run in runs]


def _last_lines(source: Source, lines: str) -> tuple[str, bool | None]:
    """The new last lines, each with an LF, and whether that changes how the file ends."""
    was_ended = end_of(source) == len(source.text)
    own = lines if was_ended else lines[:-1]
    is_ended = own[-1:] in ("", "\n")
    return own if is_ended else own + "\n", None if is_ended == was_ended else is_ended
