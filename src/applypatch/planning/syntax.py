"""Noticing that a patch has broken a file that parsed. No file is ever run."""

from collections.abc import Iterator

from ..placing import Placement
from ..placing.fit import edits_of
from ..values.edits import inverse, splice
from ..values.errors import Problem
from ..values.text import BOM
from .draft import Change
from .parsers import Check, check_for, python, python_parses_around

_LARGEST = 1_000_000  # characters
_MOST_SUSPECTS = 8


def broken_files(
    changes: list[Change], placements: dict[str, list[tuple[int, Placement]]]
) -> Iterator[Problem]:
    for change in changes:
        before, after = change.before, change.after
        if not (before and after and change.edits and after.kind == "text"):
            continue
        check = check_for(change.path) if len(after.text) <= _LARGEST else None
        if check is python:
            spans = [(start, end) for start, end, _ in inverse(before.text, change.edits)]
            if python_parses_around(after.text, spans):
                continue
        if not check or not (fault := check(_plain(after.text))) or check(_plain(before.text)):
            continue
        line, why = fault
        message = f"the file parsed before this patch and now does not: line {line}: {why}"
        steps = placements.get(change.path, [])
        op, hunk = _culprit(steps, check, line) if steps else (0, None)
        yield Problem("syntax", message, op, change.name, hunk, file_lines=(line,))


def _culprit(steps: list[tuple[int, Placement]], check: Check, line: int) -> tuple[int, int | None]:
    """The hunk without which the file would parse, or else the one nearest above the fault."""
    sound = (step for step in reversed(steps) if not check(step[1].slots[0].source.text))
    op, placement = next(sound, steps[0])
    source = placement.slots[0].source
    hunks = {
        n: edits
        for n, slot in enumerate(placement.slots)
        if len(slot.starts) == 1 and (edits := edits_of(slot.hunk, slot.starts[0]))
    }
    distance, shift = {}, 0
    for n in sorted(hunks, key=hunks.__getitem__):
        start = source.number(hunks[n][0].start) + shift
        distance[n] = start > line, abs(line - start)
        shift += len(placement.slots[n].hunk.result) - len(placement.slots[n].quoted)
    suspects = sorted(hunks, key=distance.__getitem__)[:_MOST_SUSPECTS]
    for suspect in suspects if len(suspects) > 1 else ():
        others = sorted(edit for n, edits in hunks.items() if n != suspect for edit in edits)
        if not check(splice(source.text, others)):
            return op, suspect
    return op, next(iter(suspects), None)


def _plain(text: str) -> str:
    return text.removeprefix(BOM)
