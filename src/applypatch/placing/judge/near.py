"""Near misses: places where a hunk's lines stand but for one that has been edited."""

from collections.abc import Callable, Iterator, Sequence

from ..compare import fold, indent_of, resembles
from ..page import Page
from ..readings import Span
from ..runs import Pair

REACH = 2000  # lines searched on either side of a place
_MOST_TRIED = 300  # similar lines


def around(span: Span, start: int, size: int) -> Span:
    """The part of `span` that is within reach of a place."""
    return max(span[0], start - REACH), min(span[1], start + size + REACH)


def near_misses(
    page: Page, quoted: Sequence[str], span: Span, is_like: Callable[[str, str], bool] = resembles
) -> Iterator[int]:
    """Where the lines stand at the quoted depth, but for one that only resembles its own."""
    from rapidfuzz import fuzz, process

    keys = list(map(fold, quoted))
    k = max(range(len(keys)), key=lambda n: len(keys[n]))
    indent = indent_of(quoted[k])
    lines = enumerate(page.lines(span[0] + k, span[1] - span[0] - len(keys) + 1), span[0])
    level = {n: line.strip()[:300] for n, line in lines if indent_of(line) == indent}
    alike = process.extract(keys[k][:300], level, scorer=fuzz.ratio, limit=_MOST_TRIED)
    for _, _, start in alike:
        pairs = map(Pair, quoted, page.lines(start, len(keys)))
        changed = [pair for pair in pairs if pair.quoted.rstrip() != pair.real.rstrip()]
        if len(changed) == 1 and changed[0].is_level:
            old, new = map(fold, changed[0])
            if old != new and is_like(old, new):
                yield start
