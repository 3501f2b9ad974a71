"""A kept patch and its answers, made into one whole patch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ...placing.source import Source
from ...planning import Tree
from ...values.errors import Code, PatchError, refusal
from ...values.patch import Kind, Operation, Patch
from .answers import Answers
from .kept import Kept
from .opening import opened
from .pairing import pair
from .parting import parted
from .sections import Section, is_header
from .units import Unit, units_of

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


def join(kept: Kept, patch: Patch, tree: Tree) -> Patch:
    """The whole patch. What `patch` holds besides answers comes at its end."""
    sections = opened(kept, patch.drops, tree)
    answers = Answers(_without_repeats(patch.operations, sections), tree)
    for section in sections:
        _answer_section(section, answers)
    for group in _by_file(sections, answers):
        _answer_units(group, answers, tree)
    answers.skip_bare_headers(section.operation.path for section in sections)
    for section in sections:
        if section.fault in _WRONG_PATH and (answer := answers.take_kin(section)):
            _replace(section, answer)
    if problems := [problem for section in sections for problem in section.unanswered()]:
        error = PatchError(*problems)
        error.resume = patch.resume
        raise error
    operations = [operation for section in sections for operation in section.operations()]
    operations += answers.rest()
    for operation in operations:
        if (is_header(operation) and not operation.to) or not all(h.rows for h in operation.hunks):
            message = "no hunk failed in this file, so this needs lines of its own: resume again"
            raise refusal("resume", message, path=operation.path)
    liberties = (*patch.liberties, *(it for section in sections for it in section.left_out))
    return patch._replace(operations=tuple(operations), liberties=liberties, drops=())


def _without_repeats(answers: Iterable[Operation], sections: list[Section]) -> list[Operation]:
    """A good section that is sent again still counts once."""
    failing = {it.operation.path for it in sections if it.fault or it.failed}
    good = {it.operation for it in sections if it.operations() and not (it.fault or it.failed)}
    return [it for it in answers if it not in good or (it.path in failing and it.kind == "update")]


def _answer_section(section: Section, answers: Answers) -> None:
    """Take the answers that speak of the section's file as a whole."""
    operation, kind, path = section.operation, section.operation.kind, section.operation.path
    is_in_the_way = section.fault in ("exists", "changed") and kind != "delete"
    if is_in_the_way and (deletion := answers.take(operation.to or path, "delete")):
        section.clear_way(deletion)
        if not section.failed and (again := answers.take(path, kind)):
            _replace(section, again)
    elif section.fault and section.failed:  # its hunks were tried, and are answered one by one
        if (answer := answers.next_for(path)) and answer.kind == kind:
            section.take_header(answer)
    elif section.fault or (section.failed and kind == "update"):
        # Failed hunks are answered here only by a rewrite of their file.
        kinds = _ANSWERED_BY[kind] if section.fault else ("add", "delete")
        if answer := answers.take(path, *kinds):
            _replace(section, answer)
            if (kind, answer.kind) == ("update", "delete") and (new := answers.take(path, "add")):
                section.give_up(new)


def _replace(section: Section, answer: Operation) -> None:
    if is_header(answer) and section.operation.kind in ("update", "move"):
        section.take_header(answer)
    else:
        section.give_up(answer)


def _by_file(sections: list[Section], answers: Answers) -> Iterable[list[Section]]:
    """For each file with a failed unit, the sections that edit it."""
    groups: dict[str, list[Section]] = defaultdict(list)
    for section in sections:
        if section.units:
            groups[answers.key(section.operation.path)].append(section)
    groups = {key: group for key, group in groups.items() if any(it.failed for it in group)}
    # A moved file may be answered under its new name, so those that have that name go first.
    return sorted(groups.values(), key=lambda group: bool(group[-1].operation.to))


def _answer_units(group: list[Section], answers: Answers, tree: Tree) -> None:
    """Mend one file's failed units."""
    failed = [unit for section in group for unit in section.failed]
    readings = _readings(_take_units(group, answers), group[0].operation.path, tree)
    given = iter(pair(failed, (_without_repeated_units(it, group) for it in readings)))
    for section in group:
        section.mend(given)


def _readings(answers: list[Unit], path: str, tree: Tree) -> Iterator[list[Unit]]:
    """As they were sent, and then with the guides that may be answers by themselves."""
    yield answers
    file = None
    with suppress(PatchError):
        key = tree.locate(path)
        file = tree.read(key)
        if file and file.kind == "link":
            file = tree.read(tree.follow(key))
    if file:
        yield parted(answers, Source(file.text, path))


def _take_units(group: list[Section], answers: Answers) -> list[Unit]:
    """A file's answers, in its own form: hunks answer hunks, and replacements answer those."""
    last, units = group[-1], []
    operation = last.operation
    for path in filter(None, (operation.path, operation.to)):
        while answer := answers.next_for(path):
            is_other_form = bool(answer.replacements) != bool(operation.replacements)
            kinds: tuple[Kind, ...] = ("update", "move") if path == operation.path else ("update",)
            if is_other_form or not answers.take(path, *kinds):
                last.has_other_form = is_other_form and answer.kind == "update"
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
