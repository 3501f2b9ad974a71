"""Reading and writing the items of a conversation."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..tool import NAME
from ..values.errors import refusal

CUSTOM, FUNCTION, BUILTIN = CALLS = ("custom_tool_call", "function_call", "apply_patch_call")

# The default namespace has a name too, and a tool that was loaded late stands in its own.
_TOP_LEVEL = (None, "", "functions", NAME)


def field(item: object, name: str) -> Any:
    return item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)


def plain(value: Any) -> dict[str, Any]:
    """An object of the SDK as a dict. Anything else has no fields."""
    if isinstance(value, Mapping):
        return dict(value)
    return dict(value.to_dict()) if hasattr(value, "to_dict") else {}


def is_patch_call(item: object, namespace: str | None = None) -> bool:
    """Whether `item` calls `apply_patch`, in any of the three forms.

    A tool of that name in a namespace is someone else's, unless you name that `namespace`.
    """
    kind, spaces = field(item, "type"), (namespace,) if namespace else _TOP_LEVEL
    is_ours = field(item, "name") == NAME and field(item, "namespace") in spaces
    return kind == BUILTIN or (kind in CALLS and is_ours)


def check_whole(status: str | None) -> None:
    """What was cut off can still read as a patch, if it has no envelope to leave open."""
    if status in ("in_progress", "incomplete"):
        raise refusal("truncated", "the call was cut off before its end: send all of it")


def output_for(call: object, parts: Sequence[str], failed: bool) -> dict[str, Any]:
    kind = field(call, "type")
    item = {"type": f"{kind}_output", "call_id": field(call, "call_id")}
    if caller := field(call, "caller"):
        item["caller"] = plain(caller)
    if kind == BUILTIN:
        return item | {"status": "failed" if failed else "completed", "output": "\n\n".join(parts)}
    if len(parts) == 1:
        return item | {"output": parts[0]}
    return item | {"output": [{"type": "input_text", "text": part} for part in parts]}
