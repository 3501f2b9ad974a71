"""An operation of OpenAI's built-in `apply_patch` tool, which is one file with no envelope."""

from collections.abc import Mapping
from typing import Any

from ..pipeline import read_patch
from ..values.errors import refusal
from ..values.options import Options
from ..values.patch import Patch

_HEADERS = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}


def as_patch(operation: Mapping[str, Any]) -> str:
    kind, path, to = (operation.get(name) for name in ("type", "path", "move_to"))
    if kind not in _HEADERS or not isinstance(path, str):
        raise refusal("parse_error", f"expected a path and one of {', '.join(_HEADERS)}")
    if "\n" in path + (to or ""):
        raise refusal("bad_path", "a path cannot hold a line break")
    lines = ["*** Begin Patch", f"*** {_HEADERS[kind]} File: {path}"]
    lines += [f"*** Move to: {to}"] if to else []
    lines += [diff.removesuffix("\n")] if (diff := operation.get("diff")) else []
    return "\n".join([*lines, "*** End Patch\n"])


def read_operation(operation: Mapping[str, Any], options: Options) -> Patch:
    patch = read_patch(as_patch(operation), options)
    # A host may have approved the operation by its path, so the diff may bring in no other.
    named = {operation["path"], operation.get("move_to")}
    if others := [path for path in patch.paths if path not in named]:
        raise refusal("parse_error", "an operation's diff may touch only its path", path=others[0])
    return patch._replace(form="operation")
