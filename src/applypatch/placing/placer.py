"""The one placer. All hunks are placed against the original text, in these steps:

exact     the lines as written, in file order; nearly every patch needs no more
settle    otherwise, rules propose readings, guides and order choose one, and the judge rules on it
checks    what refuses even a literal reading
endings   the edits, with the file's own line endings
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..values.edits import Edit
from ..values.liberties import Liberty
from ..values.patch import Dialect, Hunk
from ..values.remedies import Remedy
from ..values.text import BOM
from . import endings, exact
from .placeholders import placeholder_miss
from .readings import Miss
from .source import Source

if TYPE_CHECKING:
    from .page import Page

Found = dict[int, tuple[Hunk, int]]  # by hunk: as it quotes the file exactly, and its position


class Placement(NamedTuple):
    source: Source
    hunks: Sequence[Hunk]
    edits: list[Edit]
    """Against the original text, for the hunks that have a place."""
    parts: dict[int, list[Edit]]
    """By hunk, its own edits, against `source.text`."""
    liberties: list[Liberty]
    misses: dict[int, Miss]
    """By hunk, in order."""
    page: "Page | None" = None
    """If one was needed. Explaining a miss uses it again."""


def place(
    text: str,
    hunks: Sequence[Hunk],
    path: str = "",
    dialect: Dialect = "markers",
    strict: bool = False,
) -> Placement:
    """The edits that `hunks` make to `text`, the liberties taken, and the hunks that missed.

    `path` only tells the language. Whether a liberty breaks the syntax is for the planner to ask,
    since a later section of the patch may complete the edit.
    """
    has_bytes = _has_invisible_bytes(hunks)
    if dialect != "markers" and (has_bytes or (dialect == "git" and "\r" in text)):
        # A diff tool means every CR and byte order mark that it writes, if they all fit.
        placement = _place(Source(text, path, literal=True), hunks, dialect, strict)
        if not (placement.misses or placement.liberties):
            return placement
    if has_bytes:
        hunks = [hunk._replace(rows=tuple(map(_plain, hunk.rows))) for hunk in hunks]
    return _place(Source(text, path), hunks, dialect, strict)


def _place(source: Source, hunks: Sequence[Hunk], dialect: Dialect, strict: bool) -> Placement:
    stated = exact.at_stated_lines(source, hunks, dialect == "git")
    found: Found = {}
    liberties: list[Liberty] = []
    misses: dict[int, Miss] = {}
    page = None
    if starts := stated or exact.in_order(source, hunks):
        found = dict(enumerate(zip(hunks, starts, strict=True)))
    else:
        from .page import Page  # most runs never load it, nor the rules

        page = Page(source, hunks)
        found, liberties, misses = _settle(page, hunks, strict)
    parts, final_newline = {}, None
    may_repeat = bool(stated) and dialect == "git"  # git saw the very file that it changes
    for n, (hunk, at) in found.items():
        edits = exact.edits_of(hunk, at)
        miss = None if may_repeat else _doubled(source, hunk, at)
        miss = miss or _abridged(source, edits) or (_informal(source, hunk, at) if strict else None)
        if miss:
            misses[n] = miss
        else:
            parts[n] = edits
            final_newline = final_newline if hunk.final_newline is None else hunk.final_newline
    edits, overlaps = _joined(source, found, parts)
    if misses or overlaps:
        misses = dict(sorted((misses | overlaps).items()))
    edits = endings.to_original(source, edits, final_newline)
    return Placement(source, hunks, edits, parts, liberties, misses, page)


def _settle(
    page: "Page", hunks: Sequence[Hunk], strict: bool
) -> tuple[Found, list[Liberty], dict[int, Miss]]:
    from .settle import settle

    found, liberties, misses = {}, [], {}
    for n, outcome in enumerate(settle(page, hunks, strict)):
        if isinstance(outcome, Miss):
            misses[n] = outcome
        elif outcome:
            line = outcome.start + 1 if outcome.hunk.rows else None
            liberties += [taken._replace(hunk=n, line=line) for taken in outcome.liberties]
            if line:
                found[n] = outcome.hunk, page.offset(outcome.start)
    return found, liberties, misses


def _doubled(source: Source, hunk: Hunk, at: int) -> Miss | None:
    """An insertion still fits once it has been made, and would be made again."""
    result, quoted = hunk.result, hunk.quoted
    if len(result) <= len(quoted):
        return None
    block = exact.block_of(result)
    low = max(at + len(exact.block_of(quoted)) - len(block), 0)
    done = source.find(block, low, at + len(block))
    new = set(hunk.marked("+")).difference(hunk.marked("-")) if done >= 0 else ()
    if not any(map(str.isalnum, "".join(new))):
        return None
    message = "the added lines are already at that place"
    return Miss("already_applied", message, (source.number(done) - 1,))


def _abridged(source: Source, edits: list[Edit]) -> Miss | None:
    old = "".join([source.text[edit.start : edit.end] for edit in edits])
    return placeholder_miss(old, "".join([edit.new for edit in edits])) if old else None


def _informal(source: Source, hunk: Hunk, at: int) -> Miss | None:
    """What strict mode asks of a hunk's form."""
    line = source.number(at)
    if not hunk.marked(" ") and len(exact.block_of(hunk.quoted)) < len(source.text):
        return Miss("strict", "strict mode needs a context line in each hunk", (line - 1,))
    if hunk.line not in (None, line):
        message = f"the hunk says line {hunk.line}, but fits at line {line}"
        return Miss("strict", message, (line - 1,))
    return None


def _joined(
    source: Source, found: Found, parts: dict[int, list[Edit]]
) -> tuple[list[Edit], dict[int, Miss]]:
    """All the hunks' edits in order, and the hunks that change the same lines as another."""
    owned = sorted([(edit.start, edit.end, n, edit) for n in parts for edit in parts[n]])
    edits: list[Edit] = []
    misses, last = {}, 0
    for _, _, n, edit in owned:
        if not edits or edits[-1].end < edit.start:
            edits.append(edit)
        elif _collide(edits[-1], edit, found[last], found[n]):
            message = f"it changes the same lines as hunk {min(last, n) + 1}"
            line = source.number(edit.start) - 1
            misses[max(last, n)] = Miss("overlap", message, (line,), remedy=Remedy("join_hunks"))
        else:
            edits[-1] = Edit(edits[-1].start, edit.end, edits[-1].new + edit.new)
        last = n
    return edits, misses


def _collide(first: Edit, second: Edit, one: tuple[Hunk, int], other: tuple[Hunk, int]) -> bool:
    """Edits that touch can both be made, unless they insert at one point in no known order."""
    if second.start < first.end:
        return True
    if first.start < first.end or second.start < second.end:
        return False
    (hunk, at), (_, other_at) = one, other
    return at + len(exact.block_of(hunk.quoted)) > other_at


def _has_invisible_bytes(hunks: Sequence[Hunk]) -> bool:
    for hunk in hunks:
        text = "".join(hunk.rows)
        if "\r" in text or BOM in text:
            return True
    return False


def _plain(row: str) -> str:
    return row[0] + row[1:].removeprefix(BOM).removesuffix("\r")
