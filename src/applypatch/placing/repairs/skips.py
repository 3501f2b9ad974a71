"""Repair: the context leaves out lines of the file, away from any change."""

from collections.abc import Iterator

from .. import blocks, compare
from ..compare import fold
from ..source import Source
from .reading import Reading, Rows, Unpinned, few

_LONGEST_SKIP = 1000  # lines


def skipped_lines(source: Source, rows: Rows) -> Iterator[Reading]:
    pieces = _pieces(rows)
    keys = [[fold(row[1:]) for row in piece if row[0] != "+"] for piece in pieces]
    if len(pieces) < 2 or not all(key in source.index for piece in keys for key in piece):
        return
    core = next((k for k, piece in enumerate(pieces) if _changes(piece)), len(pieces) - 1)
    reach = _LONGEST_SKIP + len(rows)
    starts = set()
    for line in few(source.index.find(keys[core])):
        starts.update(
            source.index.find(keys[0], line - reach if core else line, line + len(keys[core]))
        )
    for start in few(sorted(starts)):
        if mended := _read_on(source, pieces, keys, start):
            yield start, mended


def _pieces(rows: Rows) -> list[Rows]:
    """Cut the hunk wherever lines may have been skipped: never between a change and its context."""
    joined = [False] * len(rows)  # whether row n holds on to the row above it
    for order in (range(len(rows)), range(len(rows) - 1, -1, -1)):
        holding = False
        for n in order:
            if holding:
                joined[n + (order.step < 0)] = True
            holding = rows[n][0] != " " or (holding and not rows[n].strip())
    pieces: list[Rows] = []
    for row, holds in zip(rows, joined, strict=True):
        if holds:
            pieces[-1].append(row)
        else:
            pieces.append([row])
    return pieces


def _read_on(source: Source, pieces: list[Rows], keys: list[list[str]], line: int) -> Rows | None:
    """Read down from `line`, taking each piece where its first line next stands."""
    index = source.index
    mended: Rows = []
    passed: set[str] = set()
    runs = [(line, Rows())]  # the stretches that match without a break
    for piece, wanted in zip(pieces, keys, strict=True):
        lead = next((n for n, key in enumerate(wanted) if key), 0)
        row = [row for row in piece if row[0] != "+"][lead]
        ahead = _next_line(source, row[1:], line + lead)
        if ahead is None or (ahead > line + lead and not mended):
            return None
        if ahead > line + lead:
            if _leaves_block(source, mended, row, line, ahead):
                return None
            skipped = source.lines(index.starts[line], ahead - lead - line)
            mended += [" " + text for text in skipped]
            passed.update(index.keys[line : line + len(skipped)])
            line += len(skipped)
            runs.append((line, []))
        if index.keys[line : line + len(wanted)] != wanted:
            return None
        mended += piece
        runs[-1][1].extend(piece)
        line += len(wanted)
    for piece, wanted in zip(pieces, keys, strict=True):
        if _changes(piece) and (pins := compare.distinctive(wanted)) and passed.issuperset(pins):
            raise Unpinned  # the change could as well belong among the skipped lines
    for start, run in runs:
        quoted = [fold(row[1:]) for row in run if row[0] != "+"]
        if _changes(run):
            if not compare.distinctive(quoted):
                return None
            if index.find(quoted, runs[0][0], start + len(quoted) + _LONGEST_SKIP) != [start]:
                raise Unpinned
    return mended


def _next_line(source: Source, quoted: str, line: int) -> int | None:
    """Where `quoted` next stands. A bracket at another depth closes something else."""
    index, key = source.index, fold(quoted)
    for n in range(line, min(line + _LONGEST_SKIP, len(index.keys))):
        if index.keys[n] == key and (
            compare.is_distinctive(key) or source.line(index.starts[n]).rstrip() == quoted.rstrip()
        ):
            return n
    return None


def _leaves_block(source: Source, above: Rows, below: str, line: int, found: int) -> bool:
    """Whether the hunk shows `below` inside a block that it is not inside in the file."""
    if len(compare.indent_of(below[1:])) <= len(compare.indent_of(above[-1][1:])):
        return False
    head, starts = source.index.starts[line - 1], source.index.starts
    return blocks.opens_block(source, head) and starts[found] >= blocks.end_of(source, head)


def _changes(rows: Rows) -> bool:
    return any(row[0] != " " for row in rows)
