"""The one place where a text's format is recognised."""

from ..values.patch import Patch
from ..values.text import BOM
from .cursor import Cursor
from .reader import Reader

_MAY_BE_JSON = ("{", "[", '"', "```")
_BEGINS = ("*** Begin Patch", "diff --git ")


def parse(text: str, *, strict: bool = False, strip: int | None = None) -> Patch:
    """Read a whole patch in any format, or raise `PatchError`."""
    text, folder, in_json = text.lstrip(BOM), "", False
    while text.lstrip().startswith(_MAY_BE_JSON):  # arguments may be JSON inside a JSON string
        from .strings import arguments
        from .wrappers import json_text

        if (value := json_text.decode(text)) is None:
            break
        if edits := arguments.edits_in(value):
            return _under(edits, folder)
        text, folder = json_text.patch_in(value, folder)
        in_json = True
    if not text.startswith(_BEGINS) and ("SEARCH" in text or "REPLACE" in text):
        from .strings import blocks

        if blocks.holds_blocks(text):
            return _under(blocks.read_blocks(text), folder)
    return Reader(Cursor(text, strict, strip, in_json)).read(folder)


def _under(patch: Patch, folder: str) -> Patch:
    if not folder:
        return patch
    return patch._replace(operations=tuple(op.under(folder) for op in patch.operations))
