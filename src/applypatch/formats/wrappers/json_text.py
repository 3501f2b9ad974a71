"""A patch inside the JSON arguments of a tool call."""

import json
import re
from collections.abc import Iterator

from ...values.errors import Code, PatchError, refusal
from ...values.patch import join
from .options import effect_of

_FOLDER_KEYS = {
    "workdir",
    "cwd",
    "workingdir",
    "workingdirectory",
    "dir",
    "directory",
    "dirpath",
    "root",
}
_SWITCHES_UNFOLLOWED = {"dryrun", "check", "checkonly", "preview", "reverse"}
_PATCH_LINES = ("*** ", "+++ ", "diff --git ")
_MOVES_ELSEWHERE = r"(?:^|[\s;&(])(?:(?i:cd|pushd|chdir|set-location)|-C|-d|--root|--directory)\b"


def _members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A plain decoder keeps the last value of a repeated key, which would drop an edit unseen."""
    members = dict(pairs)
    for key, value in pairs if len(members) < len(pairs) else ():
        if members[key] != value:
            raise _refusal(f"`{key[:80]}` is given twice in one object")
    return members


# Not strict, since models leave line breaks unescaped.
DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_members)


def decode(text: str) -> object:
    """The value that `text` is, alone or in a code fence. None if it is not JSON."""
    text = text.strip()
    if text.startswith("```"):
        text = text.partition("\n")[2].removesuffix("```").strip()
        if not text.startswith(("{", "[")) or "\n```" in text:
            return None
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        if re.match(r'\{\s*"', text):
            raise _refusal(f"the JSON text is cut off or broken: {error}", "truncated") from None
        return None


def patch_in(value: object, folder: str) -> tuple[str, str]:
    """The one patch among the value's strings, and the folder at which its paths start."""
    leaves = list(_leaves(value))
    strings = [(key, leaf) for key, leaf in leaves if isinstance(leaf, str)]
    patches = [text for _, text in strings if any(line in text for line in _PATCH_LINES)]
    patches = [text for text in patches if "\n" in text or "\\n" in text] or patches
    if len(patches) != 1:
        raise _refusal(f"expected one patch in the JSON text, found {len(patches)}")
    folders = {text for key, text in strings if _plain(key) in _FOLDER_KEYS and text}
    commands = [text for key, text in strings if key in ("", "command", "cmd", "args", "argv")]
    moves = any(re.search(_MOVES_ELSEWHERE, text) for text in commands if text != patches[0])
    if moves or len(folders) > 1:
        raise _refusal("cannot tell which folder this call means: send the patch alone")
    words = [word for text in commands if text != patches[0] for word in text.split()]
    switches = [key for key, leaf in leaves if leaf is True and _plain(key) in _SWITCHES_UNFOLLOWED]
    if unfollowed := switches[0] if switches else effect_of(words).unfollowed:
        raise _refusal(f"{unfollowed} is not followed here: send the patch alone")
    return patches[0], join(folder, folders.pop()) if folders else folder


def _leaves(value: object) -> Iterator[tuple[str, object]]:
    """Each plain value at any depth, with its nearest key. A list's come in their order."""
    waiting = [("", value)]
    while waiting:
        key, item = waiting.pop()
        if isinstance(item, dict):
            waiting += item.items()
        elif isinstance(item, list):
            waiting += [(key, element) for element in reversed(item)]
        else:
            yield key, item


def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")


def _refusal(message: str, code: Code = "parse_error") -> PatchError:
    return refusal(code, f"line 1: {message}", patch_line=1)
