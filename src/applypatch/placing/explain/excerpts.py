"""Lines of a file as a refusal shows them."""

from collections.abc import Mapping
from itertools import pairwise

from ...values.text import printable
from ..compare import first_difference, indent_of
from ..page import Page
from ..readings import Span

WIDTH = 160  # characters shown of one line
BUDGET = 2200  # bytes of one excerpt
_AROUND = 2  # lines


def excerpt(
    page: Page, span: Span, budget: int = BUDGET, columns: Mapping[int, int] | None = None
) -> list[str]:
    """Numbered lines, with `>>` on those of `span`.

    `columns` names the lines that differ and where. They stay when the middle is left out.
    """
    columns = columns or {}
    lines = range(max(span[0] - _AROUND, 0), min(span[1] + _AROUND, len(page)))
    digits = len(str(lines.stop))

    def row(n: int) -> str:
        flag = ">>" if span[0] <= n < span[1] else "  "
        return f"{flag} {n + 1:>{digits}} | {_cut(page.line(n), columns.get(n, 0))}"

    for edge in (15, 11, 7, 5, 3):
        near = [n + k for n in list(columns)[:edge] for k in (-1, 0, 1) if n + k in lines]
        shown = sorted({*lines[: edge + 1], *lines[-edge:], *near})
        rows = []
        for above, n in pairwise([lines.start - 1, *shown]):
            rows += ["   ...", row(n)] if n > above + 1 else [row(n)]
        if len("\n".join(rows).encode()) <= budget:
            return rows
    return [printable(text, budget // 32) for text in rows]


def spelt_out(line: str, other: str) -> str:
    """`line` around its first difference from `other`, with what the eye would miss made plain."""
    text = '"' + _cut(line, first_difference(line, other)).replace("\t", "\\t") + '"'
    indent = indent_of(line)
    if indent != indent_of(other) and line.strip() == other.strip():
        text += f" (indented by {indent.count(' ')} spaces and {indent.count(chr(9))} tabs)"
    return text


def _cut(line: str, column: int) -> str:
    start = column - 40 if column > WIDTH - 40 and len(line) > WIDTH else 0
    return "..." * bool(start) + printable(line[start : start + WIDTH + 1], WIDTH)
