"""Reading and writing the items of a conversation."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..tool import NAME

CUSTOM, FUNCTION, BUILTIN = CALLS = ("custom_tool_call", "function_call", "apply_patch_call")


def field(item: object, name: str) -> Any:
    return item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)


def plain(value: Any) -> dict[str, Any]:
    """An object of the SDK as a dict."""
    return dict(value) if isinstance(value, Mapping) else dict(value.to_dict())


def is_patch_call(item: object) -> bool:
    """Whether `item` calls `apply_patch`, in any of the three forms."""
    kind = field(item, "type")
    return kind == BUILTIN or (kind in CALLS and field(item, "name") == NAME)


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
