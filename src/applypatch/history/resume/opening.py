"""A kept patch's sections as they stand today, before any is answered."""

from collections import defaultdict
from collections.abc import Iterable
from posixpath import normpath

from ...planning import Tree
from ...values.errors import refusal
from ...values.patch import Drop
from .kept import Kept, codes_by_operation
from .sections import Section
from .stakes import at_stake, digest_at


def opened(kept: Kept, drops: Iterable[Drop], tree: Tree) -> list[Section]:
    """Less what is dropped, and with a fault for each that would destroy later work."""
    now = {path: digest_at(tree, path) for path in kept.digests}
    changed = {path for path, digest in now.items() if digest != kept.digests[path]}
    sections, all_codes = [], codes_by_operation(kept.failures)
    for n, operation in enumerate(kept.operations):
        sections.append(Section(n, operation, all_codes.get(n, {}), operation.path in changed))
    _drop(sections, drops)
    _drop_halves_of_rewrites(sections)
    _ask_to_confirm(sections, {path for path in changed if now[path]})
    return sections


def _drop(sections: list[Section], drops: Iterable[Drop]) -> None:
    named: dict[int, set[int | None]] = defaultdict(set)
    for op, hunk in drops:
        named[op].add(hunk)
    for op, hunks in named.items():
        if op not in range(len(sections)):
            message = "the kept patch has no such section to drop: resume again"
            raise refusal("resume", message, op=op)
        sections[op].drop(hunks)


def _drop_halves_of_rewrites(sections: list[Section]) -> None:
    """A file that was deleted to make way for another stays, if that other is dropped."""
    deletions: dict[str, Section] = {}
    for section in sections:
        operation = section.operation
        target = normpath(operation.to or operation.path)
        deletion = deletions.pop(target, None)
        if operation.kind == "delete":
            deletions[target] = section
        elif deletion and deletion.operations() and not section.operations():
            deletion.give_up()
            deletion.leave_out("the file that was to replace it is dropped")


def _ask_to_confirm(sections: list[Section], changed: set[str]) -> None:
    """Of the sections that would destroy a file, the first answers for all."""
    standing = [section for section in sections if section.operations()]
    for section, paths in zip(standing, at_stake(it.operation for it in standing), strict=True):
        if not changed.isdisjoint(paths):
            section.fault = section.fault or "changed"
            changed.difference_update(paths)
