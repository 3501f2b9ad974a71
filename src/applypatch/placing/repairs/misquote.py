"""Repair: one context line is nearly right, and the rest pins the place without it."""

from collections.abc import Iterator

from .. import compare
from ..compare import fold
from ..source import Source
from .reading import Reading, Rows


def misquoted_line(source: Source, rows: Rows) -> Iterator[Reading]:
    index = source.index
    quoted = [n for n, row in enumerate(rows) if row[0] != "+"]
    wanted = [fold(rows[n][1:]) for n in quoted]
    # A line that stands anywhere in the file may be quoted rightly, and mean another place.
    absent = [k for k, key in enumerate(wanted) if key not in index]
    if len(absent) != 1 or rows[quoted[absent[0]]][0] != " ":
        return
    (k,) = absent
    pins = compare.distinctive(wanted[:k] + wanted[k + 1 :])
    if len(pins) < 2 and sum(map(len, pins)) < 16:
        return
    lines = index.find_but_for(wanted, k)
    if len(lines) == 1 and _is_slip(wanted[k], index.keys[line := lines[0]]):
        row = rows[quoted[k]]
        real = source.line(index.starts[line]).lstrip()
        mended = [
            *rows[: quoted[k]],
            f" {compare.indent_of(row[1:])}{real}",
            *rows[quoted[k] + 1 :],
        ]
        yield line - k, mended


def _is_slip(quoted: str, real: str) -> bool:
    # The added lines would share a slip in backslashes or in a list's dash.
    if quoted.count("\\") != real.count("\\") or quoted.lstrip("-+ ") == real.lstrip("-+ "):
        return False
    return compare.resembles(quoted, real) or (len(quoted) >= 12 and quoted in real)
