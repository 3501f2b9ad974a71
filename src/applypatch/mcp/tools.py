"""The tools as a client sees them: their schemas and their results."""

import json
from typing import Any

from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations

from ..hosting import Outcome
from ..tool import DESCRIPTION, NAME, SCHEMA
from ..values.errors import PatchError
from ..values.text import has_raw_bytes

# Some clients give the model the structured result, so it must not flood a context.
_LONGEST_DIFF = 16_000
_MOST_ERRORS = 100

_DRY_RUN = {"type": "boolean", "description": "Say what would change, and write nothing."}
_ID = {"type": "string", "description": "The id in a patch's result. Default: the latest patch."}
_TEXTS = {"type": "array", "items": {"type": "string"}}
_OBJECTS = {"type": "array", "items": {"type": "object"}}
_TEXT_OR_NULL = {"type": ["string", "null"]}
_OUTPUT = {
    "type": "object",
    "properties": {
        "ok": {"type": "boolean"},
        "text": {"type": "string"},
        "paths": _TEXTS,
        "notes": _TEXTS,
        "id": _TEXT_OR_NULL,
        "dry_run": {"type": "boolean"},
        "files": _OBJECTS,
        "unchanged": _TEXTS,
        "diff": _TEXT_OR_NULL,
        "errors": _OBJECTS,
        "resume": _TEXT_OR_NULL,
    },
    "required": ["ok", "text", "paths", "notes"],
}
_WRITES = ToolAnnotations(
    read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=False
)

APPLY = Tool(
    name=NAME,
    title="Apply a patch",
    description=DESCRIPTION,
    # Open to other properties, since `patch` is accepted as the other name of `input`.
    input_schema={
        "type": "object",
        "properties": SCHEMA["properties"] | {"dry_run": _DRY_RUN},
        "required": SCHEMA["required"],
    },
    output_schema=_OUTPUT,
    annotations=_WRITES,
)
UNDO = Tool(
    name="undo_patch",
    title="Undo a patch",
    description=(
        "Take back a patch that apply_patch made, keeping later edits elsewhere in its files. "
        "It is refused if a later edit overlaps the patch."
    ),
    input_schema={"type": "object", "properties": {"id": _ID, "dry_run": _DRY_RUN}},
    output_schema=_OUTPUT,
    annotations=_WRITES,
)


def result_of(outcome: Outcome) -> CallToolResult:
    data = outcome.to_dict()
    if isinstance(outcome, PatchError):
        parts = outcome.parts()
        del data["errors"][_MOST_ERRORS:]
    else:
        parts = [str(outcome)]
        if len(data["diff"]) > _LONGEST_DIFF or has_raw_bytes(data["diff"]):
            data["diff"] = None
    return CallToolResult(
        content=[TextContent(text=part) for part in _sendable(parts)],
        structured_content=_sendable(data),
        is_error=not data["ok"],
    )


def _sendable(value: object) -> Any:
    """`value` with `?` for each byte that is not UTF-8, as in a file's name: the SDK sends none."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
