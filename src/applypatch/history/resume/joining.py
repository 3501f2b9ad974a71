"""A kept patch and its answers, made into one whole patch."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from ...planning import Tree
from ...values.errors import Code, PatchError, refusal
from ...values.liberties import Liberty
from ...values.patch import Drop, Kind, Operation, Patch
from .kept import Kept, at_stake, codes_by_operation, digest_at
from .pairing import pair
from .sections import Section, is_header
from .units import Unit, mended, units_of

# The kinds of section that can answer one that failed, where both name the same file.
_ANSWERED_BY: dict[Kind, tuple[Kind, ...]] = {
    "update": ("update", "move", "add", "delete"),
    "add": ("add", "update"),
    "delete": ("delete",),
    "move": ("move",),
    "copy": ("copy",),
}
# The answer to these may name another file.
_WRONG_PATH: set[Code] = {"not_found", "exists", "bad_path", "not_a_file"}
_WRONG_PATH |= {"outside_workspace", "ignored", "protected"}
_MOST_TRIED = 50  # answers, as the mended path of one section


def join(kept: Kept, patch: Patch, tree: Tree) -> Patch:
    """The whole patch. What `patch` holds besides answers comes at its end."""
    sections = _sections(kept, tree)
    _drop(sections, patch.drops)
    answers = _Answers(_without_repeats(patch.operations, sections), tree)
    for section in sections:
        _answer_section(section, answers)
    liberties = list(patch.liberties)
    for group in _by_file(sections, answers):
        liberties += _answer_units(group, answers)
    for section in sections:
        if section.fault in _WRONG_PATH and (answer := answers.take_kin(section)):
            _replace(section, answer)
    if problems := [problem for section in sections for problem in section.unanswered()]:
        raise PatchError(*problems)
    operations = [operation for section in sections for operation in section.operations()]
    operations += answers.rest()
    for operation in operations:
        if (is_header(operation) and not operation.to) or not all(h.rows for h in operation.hunks):
            message = "no failed hunk is kept for this file, so this needs lines of its own"
            raise refusal("resume", message, path=operation.path)
    return patch._replace(operations=tuple(operations), liberties=tuple(liberties), drops=())


class _Answers:
    """The sections of a resume that have not yet been taken."""

    def __init__(self, operations: Iterable[Operation], tree: Tree) -> None:
        self._tree, self._left = tree, dict(enumerate(operations))
        self.key = cache(self._key)
        self._by_file: dict[str, deque[int]] = defaultdict(deque)
        for n, operation in self._left.items():
            self._by_file[self.key(operation.path)].append(n)

    def next_for(self, path: str) -> Operation | None:
        queue = self._by_file[self.key(path)]
        return self._left[queue[0]] if queue else None

    def take(self, path: str, *kinds: Kind) -> Operation | None:
        """The next answer for a file, if it is of one of these kinds."""
        answer = self.next_for(path)
        if not (answer and answer.kind in kinds):
            return None
        return self._left.pop(self._by_file[self.key(path)].popleft())

    def take_kin(self, section: Section) -> Operation | None:
        for _, (n, answer) in zip(range(_MOST_TRIED), self._left.items(), strict=False):
            if section.is_kin(answer):
                self._by_file[self.key(answer.path)].remove(n)
                return self._left.pop(n)
        return None

    def rest(self) -> list[Operation]:
        return list(self._left.values())

    def _key(self, path: str) -> str:
        with suppress(PatchError):
            return self._tree.locate(path)
        return path


def _sections(kept: Kept, tree: Tree) -> list[Section]:
    """The kept operations with their failures, as far as those hold for the files of today."""
    now = {path: digest_at(tree, path) for path in kept.digests}
    changed = {path for path, digest in now.items() if digest != kept.digests[path]}
    unconfirmed = {path for path in changed if now[path]}
    sections, all_codes = [], codes_by_operation(kept.failures)
    for n, operation in enumerate(kept.operations):
        codes = all_codes.get(n, {})
        if operation.path in changed:  # then a hunk that was already applied is tried again
            codes = {hunk: code for hunk, code in codes.items() if code != "already_applied"}
        if not unconfirmed.isdisjoint(at_stake(operation)):
            codes.setdefault(None, "changed")
            unconfirmed.difference_update(at_stake(operation))
        sections.append(Section(n, operation, codes))
    return sections


def _drop(sections: list[Section], drops: Iterable[Drop]) -> None:
    named: dict[int, set[int | None]] = defaultdict(set)
    for op, hunk in drops:
        named[op].add(hunk)
    for op, hunks in named.items():
        if op not in range(len(sections)):
            raise refusal("resume", "the kept patch has no such section to drop", op=op)
        sections[op].drop(hunks)


def _without_repeats(answers: Iterable[Operation], sections: list[Section]) -> list[Operation]:
    """A good section that is sent again still counts once."""
    failing = {it.operation.path for it in sections if it.fault or it.failed}
    good = {it.operation for it in sections if it.operations() and not (it.fault or it.failed)}
    return [it for it in answers if it not in good or (it.path in failing and it.kind == "update")]


def _answer_section(section: Section, answers: _Answers) -> None:
    """Take the answers that speak of the section's file as a whole."""
    operation, path = section.operation, section.operation.path
    is_in_the_way = section.fault in ("exists", "changed") and operation.kind != "delete"
    if is_in_the_way and (deletion := answers.take(operation.to or path, "delete")):
        section.before.append(deletion)
        section.fault = None
        if not section.failed and (again := answers.take(path, *_ANSWERED_BY[operation.kind][:1])):
            _replace(section, again)
    elif section.fault and section.failed:  # its hunks were tried, and are answered one by one
        if (answer := answers.next_for(path)) and answer.kind == operation.kind:
            section.take_header(answer)
    elif section.fault or (section.failed and operation.kind == "update"):
        kinds = _ANSWERED_BY[operation.kind] if section.fault else ("add", "delete")
        if answer := answers.take(path, *kinds):
            _replace(section, answer)
            is_rewrite = answer.kind == "delete" and operation.kind == "update"
            if is_rewrite and (new := answers.take(path, "add")):
                section.give_up(new)


def _replace(section: Section, answer: Operation) -> None:
    if is_header(answer) and section.operation.kind in ("update", "move"):
        section.take_header(answer)
    else:
        section.give_up(answer)


def _by_file(sections: list[Section], answers: _Answers) -> Iterable[list[Section]]:
    """For each file with a failed unit, the sections that edit it."""
    groups: dict[str, list[Section]] = defaultdict(list)
    for section in sections:
        if section.units:
            groups[answers.key(section.operation.path)].append(section)
    groups = {key: group for key, group in groups.items() if any(it.failed for it in group)}
    # A moved file may be answered under its new name, so those that have that name go first.
    return sorted(groups.values(), key=lambda group: bool(group[-1].operation.to))


def _answer_units(group: list[Section], answers: _Answers) -> list[Liberty]:
    """Mend one file's failed units. Says which were left out as already applied."""
    failed = [unit for section in group for unit in section.failed]
    given = iter(pair(failed, _without_repeated_units(_take_units(group, answers), group)))
    left_out = []
    for section in group:
        units: list[Unit] = []
        for unit in section.units:
            if unit.code and (mine := next(given)):
                units += [it._replace(code=None) for it in mended(unit, mine)]
            elif unit.code == "already_applied":
                said, path = "left out, as it was already applied", section.operation.path
                left_out.append(Liberty("left_out", said, path, unit.numbers[-1]))
            else:
                units.append(unit)
        section.units = units
    return left_out


def _take_units(group: list[Section], answers: _Answers) -> list[Unit]:
    """A file's answers, in its own form: hunks answer hunks, and replacements answer those."""
    last, units = group[-1], []
    operation = last.operation
    for path in filter(None, (operation.path, operation.to)):
        while answer := answers.next_for(path):
            is_other_form = bool(answer.replacements) != bool(operation.replacements)
            kinds: tuple[Kind, ...] = ("update", "move") if path == operation.path else ("update",)
            if is_other_form or not answers.take(path, *kinds):
                break
            if answer.to:
                last.take_header(answer)
            units += units_of(answer)
    return units


def _without_repeated_units(answers: list[Unit], group: list[Section]) -> list[Unit]:
    """A good hunk that is sent again still counts once, unless a failure needs it as its answer."""
    units = [unit for section in group for unit in section.units]
    good = Counter((unit.guides, unit.change) for unit in units if not unit.code)
    surplus = len(answers) - sum(unit.needs_answer for unit in units)
    failing = {unit.change for unit in units if unit.code}
    fresh = []
    for answer in answers:
        sent = answer.guides, answer.change
        if good[sent] and (surplus > 0 or answer.change not in failing):
            good[sent], surplus = good[sent] - 1, surplus - 1
        else:
            fresh.append(answer)
    return fresh
