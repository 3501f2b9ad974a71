"""Old text that does not stand as written is a hunk, with a hunk's liberties and guards."""

from collections.abc import Sequence

from ..placing import Miss, place_each
from ..placing.source import Source
from ..values.edits import Edit, skip_lines
from ..values.liberties import Liberty
from ..values.patch import Hunk, Replacement
from ..values.remedies import Remedy
from .lines import changed_lines
from .outcome import Failure, Made, Outcome
from .parts import widened

_MOST_WIDENED = 20  # each takes a pass over the file
_NOT_FOUND = Miss("no_match", "the old text is not in the file")


def loosely(source: Source, replacements: Sequence[Replacement], strict: bool) -> list[Outcome]:
    """What each comes to, as if it were the only one."""
    if strict:
        inexact = Miss("no_match", "in strict mode, the old text must be as the file has it")
        return [Failure(inexact)] * len(replacements)
    outcomes = _as_hunks(source, replacements)
    missing = [n for n, x in enumerate(outcomes) if _is_not_found(x)]
    for n in missing[:_MOST_WIDENED]:
        if wider := widened(source.text, replacements[n]):
            (outcome,) = _as_hunks(source, [wider])
            outcomes[n] = outcome if isinstance(outcome, Made) else outcomes[n]
    return outcomes


def _as_hunks(source: Source, replacements: Sequence[Replacement]) -> list[Outcome]:
    hunks = [hunk_of(replacement) for replacement in replacements]
    placement = place_each(source.text, hunks, source.path)
    liberties: dict[int | None, list[Liberty]] = {}
    for liberty in placement.liberties:
        liberties.setdefault(liberty.hunk, []).append(liberty)
    outcomes: list[Outcome] = []
    for n, hunk in enumerate(hunks):
        if miss := placement.misses.get(n):
            outcomes.append(Failure(_reworded(miss)))
        elif edits := placement.parts.get(n):
            taken = liberties.get(n, [])
            line = taken[0].line if taken else None
            first = source.position(line) if line else None
            start = edits[0].start - len(replacements[n].old) if first is None else first
            end = max(edits[-1].end, skip_lines(source.text, max(start, 0), len(hunk.quoted)))
            edits = _with_unseen_ends(source, hunk, edits)
            outcomes.append(Made(edits, [(start, end)], liberties=taken))
        else:  # it would change nothing, and its sender takes the file for something else
            outcomes.append(Failure(_NOT_FOUND))
    return outcomes


def _is_not_found(outcome: Outcome) -> bool:
    return isinstance(outcome, Failure) and outcome.miss.code == "no_match"


def _with_unseen_ends(source: Source, hunk: Hunk, edits: list[Edit]) -> list[Edit]:
    """A line that only moves keeps the trailing whitespace that its sender did not quote."""
    quoted = {line.lstrip() for line in hunk.marked("-")}
    removed = [line for start, end, _ in edits for line in source.text[start:end].split("\n")]
    unseen = {x.rstrip(): x for x in removed if x.strip() and x.lstrip() not in quoted}
    return [
        edit._replace(new="\n".join([unseen.get(line, line) for line in edit.new.split("\n")]))
        for edit in edits
    ]


def hunk_of(replacement: Replacement) -> Hunk:
    """The lines that the old and new text share are context."""
    old, new = _as_lines(replacement.old, replacement.new)
    rows, at = [], 0
    for start, end, added in changed_lines(0, old, new):
        rows += _marked(" ", old[at:start]) + _marked("-", old[start:end]) + _marked("+", added)
        at = end
    return Hunk((*rows, *_marked(" ", old[at:])), line=replacement.line, retyped=True)


def _as_lines(old: str, new: str) -> tuple[str, str]:
    """Both as whole lines. A line break at either end of the old text only bounds its lines."""
    if old.strip():
        if old[0] == "\n" and new[:1] in ("\n", ""):
            if not new:
                return old[1:].removesuffix("\n") + "\n", ""
            old, new = old[1:], new[1:]
        indent = old[old.rfind("\n") + 1 :]
        if indent.isspace() and new.endswith("\n" + indent):  # of the line after
            old, new = old[: -len(indent)], new[: -len(indent)]
    if old.endswith("\n"):
        return old, new if new[-1:] in ("\n", "") else new + "\n"
    return old + "\n", new + "\n"


def _marked(mark: str, text: str) -> list[str]:
    return [mark + line for line in text.split("\n")[:-1]]


def _reworded(miss: Miss) -> Miss:
    if miss.code == "ambiguous":
        message = (
            f"the old text is not in the file as written, and is like {len(miss.places)} places"
        )
        return miss._replace(message=message, remedy=Remedy("quote_one"))
    message = miss.message.replace("the quoted lines are not", "the old text is not")
    return miss._replace(message=message)
