"""The tool's name, words, grammar and schema, and the forms in which the APIs take them."""

import json
from copy import deepcopy
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent

NAME = "apply_patch"

# A host may show the model nothing else, so this alone must be enough to write a patch.
DESCRIPTION = (
    "Edit, create, move and delete files with one patch, applied whole or not at all. "
    "A patch is the line `*** Begin Patch`, a section for each file, and the line `*** End Patch`. "
    "A section is `*** Update File: PATH` with hunks, `*** Add File: PATH` with a `+` before every "
    "line, `*** Delete File: PATH`, or `*** Move File: FROM -> TO`. A hunk is the line `@@` and "
    "then whole lines, each led by a space (context), `-` (remove) or `+` (add); it must fit one "
    "place only. A refusal changes no file and shows the real lines. If it ends with a "
    "`*** Resume: ID` line, put that after `*** Begin Patch` and send only the corrections."
)

SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "input": {
            "type": "string",
            "description": "The patch, from *** Begin Patch to *** End Patch.",
        }
    },
    "required": ["input"],
    "additionalProperties": False,
}

GRAMMAR = (_HERE / "patch.lark").read_text("utf-8")

SKILL_PATH = _HERE / "apply-patch" / "SKILL.md"  # a skill's folder bears its name
_SKILL = SKILL_PATH.read_text("utf-8")
INSTRUCTIONS = _SKILL.partition("\n---\n")[2].lstrip()


def definition(form: str) -> dict[str, Any]:
    """An entry for a request's `tools`: OpenAI's `custom` or `function`, or `anthropic`."""
    named = {"name": NAME, "description": DESCRIPTION}
    if form == "custom":
        grammar = {"type": "grammar", "syntax": "lark", "definition": GRAMMAR}
        return {"type": "custom", **named, "format": grammar}
    if form == "function":
        return {"type": "function", **named, "parameters": deepcopy(SCHEMA), "strict": True}
    if form == "anthropic":
        return {**named, "input_schema": deepcopy(SCHEMA)}
    raise ValueError(f"the tool has no form called {form!r}")


def render(form: str) -> str:
    """What `apply_patch tool FORM` prints."""
    texts = {"grammar": GRAMMAR, "instructions": INSTRUCTIONS, "skill": _SKILL}
    if form in texts:
        return texts[form]
    return json.dumps(SCHEMA if form == "schema" else definition(form), indent=2) + "\n"
