"""The one place where a text's format is recognised."""

from ..values.patch import Patch
from ..values.text import BOM
from .cursor import Cursor
from .reader import Reader

_MAY_BE_JSON = ("{", "[", '"', "```")


def parse(text: str, *, strict: bool = False, strip: int | None = None) -> Patch:
    """Read a whole patch in any format, or raise `PatchError`."""
    text, folder, in_json = text.lstrip(BOM), "", False
    while text.lstrip().startswith(_MAY_BE_JSON):  # arguments may be JSON inside a JSON string
        from .wrappers import json_text

        if (value := json_text.decode(text)) is None:
            break
        text, folder = json_text.patch_in(value, folder)
        in_json = True
    return Reader(Cursor(text, strict, strip, in_json)).read(folder)
