"""An operation of OpenAI's built-in `apply_patch` tool, which is one file with no envelope."""

from collections.abc import Mapping
from typing import Any

from ..pipeline import read_patch
from ..values.errors import PatchError, Problem, refusal
from ..values.options import Options
from ..values.patch import Patch
from ..values.remedies import Voice

_HEADERS = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}
_EXPECTED = {
    "create_file": "expected only the new file's lines, each after a '+'",
    "update_file": "expected hunks: @@, then lines that start with a space, '-' or '+'",
    "delete_file": "expected no diff",
}


def opening(operation: Mapping[str, Any]) -> list[str]:
    """The lines of a patch that would stand above this operation's diff."""
    kind, path, to = (operation.get(name) for name in ("type", "path", "move_to"))
    if str(kind) not in _HEADERS or not (isinstance(path, str) and path.strip()):
        raise refusal("parse_error", f"expected a path and one of {', '.join(_HEADERS)}")
    if not all(isinstance(operation.get(name) or "", str) for name in ("diff", "move_to")):
        raise refusal("parse_error", "expected `diff` and `move_to` to be strings")
    if "\n" in path + (to or ""):
        raise refusal("bad_path", "a path cannot hold a line break")
    move = [f"*** Move to: {to}"] if to else []
    return ["*** Begin Patch", f"*** {_HEADERS[str(kind)]} File: {path}", *move]


def read_operation(operation: Mapping[str, Any], options: Options) -> Patch:
    """The operation as a patch. A refusal speaks of its diff, which is all that the model wrote."""
    above, diff = opening(operation), operation.get("diff") or ""
    lines = diff.removesuffix("\n").split("\n") if diff else []
    try:
        patch = read_patch("\n".join([*above, *lines, "*** End Patch\n"]), options)
    except PatchError as error:
        reworded = PatchError(*(_of_diff(p, operation, len(above), lines) for p in error.problems))
        reworded.paths, reworded.voice = (operation["path"],), Voice("operation")
        raise reworded from None
    # A host may have approved the operation by its path, so the diff may bring in no other.
    named = {operation["path"], operation.get("move_to")}
    if len(patch.operations) != 1 or not named.issuperset(patch.paths):
        message = "an operation's diff may touch only its path, and takes no headers"
        raise refusal("parse_error", message, path=operation["path"])
    liberties = (one._replace(line=one.line and one.line - len(above)) for one in patch.liberties)
    return patch._replace(form="operation", liberties=tuple(liberties))


def _of_diff(
    problem: Problem, operation: Mapping[str, Any], above: int, lines: list[str]
) -> Problem:
    """The parser's problem, with the diff's own line number and no word of the envelope."""
    problem = problem._replace(op=0, path=operation["path"])
    if not problem.patch_line:
        return problem
    number, expected = problem.patch_line - above, _EXPECTED[operation["type"]]
    if not 0 < number <= len(lines):
        return problem._replace(message=expected, patch_line=None)
    if "***" in problem.message:
        message = f"line {number} `{lines[number - 1][:160]}`: {expected}"
    else:
        message = problem.message.replace(f"line {problem.patch_line}", f"line {number}", 1)
    return problem._replace(message=message, patch_line=number)
