"""A refused patch, as it waits for its answers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...planning import Tree
from ...values.errors import Code, PatchError, Problem
from ...values.files import Digest
from ...values.offer import MISNAMED
from ...values.patch import Hunk, Operation, Replacement, join
from .units import units_of

_WORTH_KEEPING = 200  # characters; a shorter section is retyped sooner than the offer is read


class Failure(NamedTuple):
    op: int
    hunk: int | None
    """None if the section failed as a whole."""
    code: Code


class Kept(NamedTuple):
    base: str
    """The folder at which its relative paths start."""
    operations: tuple[Operation, ...]
    failures: tuple[Failure, ...]
    digests: dict[str, Digest | None]
    """By path, the files that it takes on trust: see `at_stake`, and hunks already applied."""

    def seen_from(self, base: str) -> "Kept":
        """With paths that name the same files from another folder."""
        if base == self.base:
            return self
        operations = tuple(operation.under(self.base) for operation in self.operations)
        digests = {join(self.base, path): digest for path, digest in self.digests.items()}
        return Kept(base, operations, self.failures, digests)

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"operations": list(map(_operation_to_json, self.operations))}

    @classmethod
    def from_json(cls, data: dict[str, Any], version: int) -> "Kept":
        if version == 1:  # it has no digests, and does not say why a hunk failed
            failures = [[op, None, code] for op, code, _ in data["failures"] if code]
            failures += [[op, n, "no_match"] for op, _, hunks in data["failures"] for n in hunks]
            data = data | {"failures": failures, "digests": {}}
        return cls(
            data["base"],
            tuple(map(_operation_from_json, data["operations"])),
            tuple(Failure(*failure) for failure in data["failures"]),
            {path: digest and tuple(digest) for path, digest in data["digests"].items()},
        )


def keep(
    operations: Sequence[Operation], problems: Sequence[Problem], base: str, tree: Tree
) -> Kept | None:
    """What to store, or None if every part of the patch would have to be sent again anyway."""
    failures = tuple(Failure(problem.op, problem.hunk, problem.code) for problem in problems)
    codes = codes_by_operation(failures)
    if not any(_saves_typing(op, codes.get(n, {})) for n, op in enumerate(operations)):
        return None
    paths = [path for operation in operations for path in at_stake(operation)]
    paths += [operations[op].path for op, _, code in failures if code == "already_applied"]
    return Kept(base, tuple(operations), failures, {path: digest_at(tree, path) for path in paths})


def codes_by_operation(failures: Sequence[Failure]) -> dict[int, dict[int | None, Code]]:
    codes: dict[int, dict[int | None, Code]] = {}
    for op, hunk, code in failures:
        codes.setdefault(op, {})[hunk] = code
    return codes


def at_stake(operation: Operation) -> list[str]:
    """The paths whose files an operation would delete or replace, with no hunk to check them."""
    if operation.kind not in ("add", "delete"):
        return [operation.to] if operation.to else []
    return [path for path in (operation.path, operation.alias, operation.short) if path]


def digest_at(tree: Tree, path: str) -> Digest | None:
    """Of a link and its target together, since a patch writes through it."""
    with suppress(PatchError):
        key = tree.locate(path)
        if file := tree.read(key):
            size, crc = file.checksum()
            with suppress(PatchError):
                if file.kind == "link" and (target := tree.read(tree.follow(key))):
                    crc ^= target.checksum()[1]
            return size, crc
    return None


def _saves_typing(operation: Operation, codes: dict[int | None, Code]) -> bool:
    if None not in codes:
        units = (unit for unit in units_of(operation, codes) if unit.change)
        return not codes or any(not unit.code or unit.is_aimable for unit in units)
    if codes[None] == "exists":
        return bool(operation.text or operation.hunks)
    size = sum(len(row) for hunk in operation.hunks for row in hunk.rows)
    return codes[None] in MISNAMED and size >= _WORTH_KEEPING


def _operation_to_json(operation: Operation) -> dict[str, Any]:
    hunks = [hunk._asdict() for hunk in operation.hunks]
    replacements = [replacement._asdict() for replacement in operation.replacements]
    return operation._asdict() | {"hunks": hunks, "replacements": replacements}


def _operation_from_json(data: dict[str, Any]) -> Operation:
    hunks = tuple(Hunk(**_with_tuples(hunk)) for hunk in data["hunks"])
    replacements = tuple(Replacement(**fields) for fields in data.get("replacements", ()))
    return Operation(**_with_tuples(data))._replace(hunks=hunks, replacements=replacements)


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(it) if isinstance(it, list) else it for name, it in fields.items()}
