"""What refuses a hunk even where it fits exactly, at position `at`."""

from ..values.edits import Edit
from ..values.patch import Hunk
from . import exact
from .compare import is_distinctive
from .placeholders import placeholder_miss
from .readings import Miss
from .source import Source


def doubled(source: Source, hunk: Hunk, at: int) -> Miss | None:
    """An insertion still fits once it has been made, and would be made again."""
    marks = [row[0] for row in hunk.rows]
    if marks.count("+") <= marks.count("-"):
        return None
    result, quoted = hunk.result, hunk.quoted
    block = exact.block_of(result)
    low = max(at + len(exact.block_of(quoted)) - len(block), 0)
    done = source.find(block, low, at + len(block))
    new = set(hunk.marked("+")).difference(hunk.marked("-")) if done >= 0 else ()
    if not is_distinctive("".join(new)):
        return None
    message = "the added lines are already at that place"
    return Miss("already_applied", message, (source.number(done) - 1,))


def abridged(source: Source, edits: list[Edit]) -> Miss | None:
    """A placeholder stands in for the lines that the edits remove."""
    old = "".join([source.text[edit.start : edit.end] for edit in edits])
    return placeholder_miss(old, "".join([edit.new for edit in edits])) if old else None


def informal(source: Source, hunk: Hunk, at: int) -> Miss | None:
    """What strict mode asks of a hunk's form."""
    line = source.number(at)
    if not hunk.marked(" ") and len(exact.block_of(hunk.quoted)) < len(source.text):
        return Miss("strict", "strict mode needs a context line in each hunk", (line - 1,))
    if hunk.line not in (None, line):
        message = f"the hunk says line {hunk.line}, but fits at line {line}"
        return Miss("strict", message, (line - 1,))
    return None
