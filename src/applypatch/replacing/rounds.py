"""Reading a list of replacements in sequence: each sees what those before it have done.

Most have nothing to do with one another, so they are all read against one text, and searched for
in one pass. A round ends before the first that an earlier one bears on, and the next round starts
from the result. How a list falls into rounds never changes the file that it gives.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..placing import endings
from ..placing.source import Source
from ..values.edits import Edit, splice
from ..values.patch import Replacement
from ..values.text import BOM, occurrences
from .lines import joined
from .literal import literally, sought
from .outcome import Made, Outcome


class Round(NamedTuple):
    source: Source
    """The text as the rounds before have left it."""
    first: int
    """The place in the list of the first of `replacements`."""
    replacements: Sequence[Replacement]
    outcomes: list[Outcome]
    edits: list[Edit]
    """Against the source's original text, with its line endings."""
    is_renumbered: bool = False
    """Whether the source differs from the text that the list started from."""


def rounds(
    text: str,
    replacements: Sequence[Replacement],
    path: str = "",
    strict: bool = False,
    done: int = 0,
) -> Iterator[Round]:
    """`path` only tells the language. The first `done` replacements are passed over."""
    waiting = list(map(_plain, replacements))
    source = Source(text, path)
    if len(waiting) == done + 1:
        yield _round(source, done, waiting[done:], *_alone(source, waiting[done], strict))
        return
    from .sequence import Sequel

    sequel = Sequel(source, waiting, strict)
    while done < len(waiting):
        last = _round(source, done, *sequel.next_round(source, done))
        yield last._replace(is_renumbered=source.original is not text)
        done += len(last.outcomes)
        if last.edits and done < len(waiting):
            source = Source(splice(source.original, last.edits), path)


def _alone(source: Source, one: Replacement, strict: bool) -> tuple[list[Outcome], list[Edit]]:
    old, _ = sought(one)
    starts = occurrences(source.text, old, 0, len(source.text)) if old else ()
    outcome = literally(source, one, starts)
    if outcome is None:
        from .loose import loosely

        (outcome,) = loosely(source, [one], strict)
    return [outcome], outcome.edits if isinstance(outcome, Made) else []


def _round(
    source: Source,
    first: int,
    batch: Sequence[Replacement],
    outcomes: list[Outcome],
    edits: list[Edit],
) -> Round:
    last = outcomes[-1]
    final_newline = last.final_newline if isinstance(last, Made) else None
    if edits or final_newline is not None:
        edits = endings.to_original(source, joined(edits), final_newline)
    return Round(source, first, batch, outcomes, edits)


def _plain(replacement: Replacement) -> Replacement:
    """As a source reads a file: with LF for CRLF, and no byte order mark."""
    old, new = replacement.old, replacement.new
    if old.startswith(BOM) and old != BOM:
        old, new = old[1:], new.removeprefix(BOM)
    elif "\r" not in old and "\r" not in new:
        return replacement
    if old.endswith("\r") and new.endswith("\r") and old != "\r":  # half of a line's ending
        old, new = old[:-1], new[:-1]
    return replacement._replace(old=old.replace("\r\n", "\n"), new=new.replace("\r\n", "\n"))
