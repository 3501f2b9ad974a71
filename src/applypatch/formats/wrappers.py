"""What models put around a patch: a JSON argument, a shell command, a fence, an indent."""

import re
from collections.abc import Iterator

from . import lines
from .lines import BadLine

JSON_STARTS = ("{", "[", '"')


def from_json(text: str) -> tuple[str, str] | None:
    """The patch inside a JSON tool argument and the folder it names; None if it is not JSON."""
    import json

    try:
        value = json.loads(text, strict=False)
        strings = list(_strings("", value))
    except (ValueError, RecursionError) as error:
        if re.match(r'\s*\{\s*"', text):
            raise BadLine(f"the JSON text is cut off or broken: {error}", "truncated", 1) from None
        return None
    patches = [string for _, string in strings if "*** " in string or "+++ " in string]
    patches = [string for string in patches if "\n" in string or "\\n" in string] or patches
    if len(patches) != 1:
        raise BadLine(f"expected one patch in the JSON text, found {len(patches)}", number=1)
    folders = [string for key, string in strings if key in ("workdir", "cwd")]
    return patches[0], folders[0] if folders else ""


def _strings(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _strings(name, item)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(key, item)


def closer(line: str) -> str | None:
    """The line that will close the code fence or here-document that `line` opens."""
    text = line.strip()
    if text.startswith(("```", "~~~")):
        return text[: len(text) - len(text.lstrip(text[0]))]
    found = re.search(r"<<-? *['\"\\]?(\w+)", text) if "<<" in text else None
    return found[1] if found else None


def folder(line: str) -> str | None:
    """Where `cd DIR && apply_patch <<EOF` goes: the patch's paths start there."""
    if "cd " not in line:
        return None
    found = re.match(r"\s*(?:\$ )?cd +(?:'([^']+)'|\"([^\"]+)\"|([^\s;&]+))\s*(&&|;|$)", line)
    return found and (found[1] or found[2] or found[3])


def dedented(held: list[str]) -> list[str]:
    """Remove the first line's indentation, if the whole envelope shares it."""
    pad = held[0][: len(held[0]) - len(held[0].lstrip())]
    for number, line in enumerate(held):
        if line.strip() and not line.startswith(pad):
            return held
        if lines.is_end(line) and line.startswith(pad + "*"):
            held, rest = held[: number + 1], held[number + 1 :]
            break
    else:
        rest = []
    return [
        line[len(pad) :] if line.startswith(pad) else line.lstrip(" \t") for line in held
    ] + rest
