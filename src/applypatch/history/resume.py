"""Keeping the good part of a refused patch, and joining it with its corrections. Pure."""

from collections.abc import Callable, Sequence
from typing import Any

from ..values.errors import PatchError, Problem, refusal
from ..values.patch import Hunk, Operation

Kept = dict[str, Any]
Unit = list[Hunk]  # a changing hunk, after the landmarks that lead to it

# The answer to these may name another path; any other failed section is answered by its own.
_WRONG_PATH = ("not_found", "bad_path", "outside_workspace", "ignored", "protected", "not_a_file")


def keep(operations: Sequence[Operation], problems: Sequence[Problem], base: str) -> Kept | None:
    """What to store, or None if every part of the patch would have to be sent again anyway."""
    hunks: dict[int, list[int]] = {}
    sections: dict[int, str] = {}
    for problem in problems:
        if problem.hunk is None:
            sections[problem.op] = problem.code
        else:
            hunks.setdefault(problem.op, []).append(problem.hunk)

    def has_good_part(n: int, operation: Operation) -> bool:
        if n in sections:
            return sections[n] == "exists" and operation.kind == "add"
        units = _units(operation.hunks)
        return n not in hunks or len(_failed_units(units, hunks[n])) < len(units)

    if not any(has_good_part(*pair) for pair in enumerate(operations)):
        return None
    failures = [[n, sections.get(n), hunks.get(n, [])] for n in sorted({*hunks, *sections})]
    stored = [op._asdict() | {"hunks": [h._asdict() for h in op.hunks]} for op in operations]
    return {"base": base, "operations": stored, "failures": failures}


def join(
    kept: Kept, corrections: Sequence[Operation], base: str, locate: Callable[[str], str]
) -> list[Operation]:
    """The whole patch, with each failed hunk and section replaced by its answer."""

    def key(path: str) -> str:
        try:
            return locate(path)
        except PatchError:
            return path

    operations = [_operation(stored, kept["base"], base) for stored in kept["operations"]]
    slots = [[operation] for operation in operations]
    answers: dict[str, list[Operation]] = {}
    for correction in corrections:
        answers.setdefault(key(correction.path), []).append(correction)
    left: list[tuple[int, str | None, list[int]]] = []
    for n, code, hunks in kept["failures"]:
        operation = operations[n]
        target = key(operation.to or operation.path)
        mine = answers.get(key(operation.path)) or answers.get(target) or []
        if code == "exists" and _deletes(answers.get(target)) and not hunks:
            slots[n] = [answers[target].pop(0), *(_take_add(answers[target]) or [operation])]
        elif code is None and mine and mine[0].kind in ("update", "move"):
            slots[n] = [_mended(n, operation, hunks, mine)]
        elif mine:
            first = mine.pop(0)
            slots[n] = [first, *(_take_add(mine) if first.kind == "delete" else [])]
        elif code is None and not _failed_units(_units(operation.hunks), hunks):
            slots[n] = [_mended(n, operation, hunks, [])]
        else:
            left.append((n, code, hunks))

    failed = {key(operations[n].path) for n, _, _ in kept["failures"]}
    rest = [correction for sections in answers.values() for correction in sections]
    if extra := [op for op in rest if op.hunks and key(op.path) in failed]:
        message = "there are more corrections than failed hunks: send one hunk for each"
        raise refusal("resume", message, path=extra[0].path)
    problems = []
    for n, code, hunks in left:
        if rest and (code in _WRONG_PATH or code == "exists"):
            slots[n] = [rest.pop(0)]
        else:
            problems.append(_unanswered(n, operations[n], hunks[0] if hunks else None))
    if problems:
        raise PatchError(*problems)
    return [operation for slot in slots for operation in slot] + rest


def _mended(
    n: int, operation: Operation, failed: list[int], sections: list[Operation]
) -> Operation:
    """`operation` with its failed hunks replaced by the next ones in `sections`, which shrinks."""
    units = _units(operation.hunks)
    wanted = _failed_units(units, failed)
    bad = {id(operation.hunks[k]) for k in failed}
    hunks: list[Hunk] = []
    for k, unit in enumerate(units):
        sound = [hunk for hunk in unit if id(hunk) not in bad]
        if k not in wanted:
            hunks += sound
            continue
        if sections and sections[0].to and sections[0].path == operation.path:
            operation = operation._replace(kind="move", to=sections[0].to)
        answer = _take_unit(sections)
        if not answer:
            raise PatchError(_unanswered(n, operation, sum(map(len, units[: k + 1])) - 1))
        # A correction that says nothing about its place is still under the landmarks that fitted.
        says_where = len(answer) > 1 or answer[0].anchors
        hunks += answer if says_where else [h for h in sound if h.is_landmark] + answer
    return operation._replace(hunks=tuple(hunks))


def _take_unit(sections: list[Operation]) -> Unit | None:
    if not sections or not sections[0].hunks:
        return None
    unit = _units(sections[0].hunks)[0]
    rest = sections[0].hunks[len(unit) :]
    if all(hunk.is_landmark for hunk in rest):
        unit, rest = unit + list(rest), ()
    sections[:1] = [sections[0]._replace(hunks=rest)] if rest else []
    return None if all(hunk.is_landmark for hunk in unit) else unit


def _take_add(sections: list[Operation]) -> list[Operation]:
    return [sections.pop(0)] if sections and sections[0].kind == "add" else []


def _deletes(sections: list[Operation] | None) -> bool:
    return sections is not None and [op.kind for op in sections[:1]] == ["delete"]


def _units(hunks: Sequence[Hunk]) -> list[Unit]:
    units: list[Unit] = []
    for hunk in hunks:
        if not units or not units[-1][-1].is_landmark:
            units.append([])
        units[-1].append(hunk)
    return units


def _failed_units(units: list[Unit], failed: list[int]) -> set[int]:
    """The units that need an answer. Landmarks that lead to no change need none."""
    owner = [k for k, unit in enumerate(units) for _ in unit]
    return {owner[n] for n in failed if not units[owner[n]][-1].is_landmark}


def _unanswered(n: int, operation: Operation, hunk: int | None) -> Problem:
    what = "section" if hunk is None else "hunk"
    message = (
        f"this failed {what} is left unanswered: resume again with a correction for every "
        "failure, or send the whole patch without it"
    )
    return Problem("resume", message, n, operation.path, hunk)


def _operation(stored: dict[str, Any], old_base: str, base: str) -> Operation:
    hunks = tuple(
        Hunk(**hunk | {"rows": tuple(hunk["rows"]), "anchors": tuple(hunk["anchors"])})
        for hunk in stored["hunks"]
    )
    return Operation(**stored)._replace(hunks=hunks).under(old_base if old_base != base else "")
