"""Which file a block is for, from the lines between it and the block before."""

import re
from posixpath import basename, splitext

from ..markers import FENCES

_LABEL = r"(?i)^(?:#+ +|// *|[-*] +|\d+\. +)?(?:\**(?:file(?: ?name)?|path)\**:\**\s+)?"
_QUOTED = r"""(`+|\*\*`?|["'])(.+?)(?:`+|`?:?\*\*|["']):?"""
_HAS_SUFFIX = r"\.[A-Za-z]\w{0,9}$"
_LONGEST = 4096


class Unclear(Exception):
    """The lines may name a file, but do not say so plainly."""


def path_above(lines: list[str], previous: str, creates: bool) -> str:
    """The path on the nearest line of text, or else `previous`. `creates` if the file is new."""
    for n, line in enumerate(reversed(lines)):
        text = line.strip()
        if text.startswith(FENCES):
            info = text.lstrip("`~ ").rpartition(":")[2].rpartition(" ")[2]
            has_own_line = any(_plain_path(x.strip(), creates) for x in lines[-n - 2 : -n - 1])
            if re.search(_HAS_SUFFIX, info) and not has_own_line and "=" not in info:
                return info
        elif text:
            if path := _plain_path(text, creates):
                return path
            break
    if creates or any(_names_another(line, previous) for line in lines):
        raise Unclear
    return previous


def _plain_path(text: str, creates: bool) -> str | None:
    if len(text) > _LONGEST or text.startswith(FENCES):
        return None
    text = re.sub(_LABEL, "", text)
    if (quoted := re.fullmatch(_QUOTED, text)) and quoted[1][0] not in quoted[2]:
        text = quoted[2]
        if "`" in quoted[1] or re.search(_HAS_SUFFIX, text):
            return text
    if text.endswith(":") and re.search(r"\w[./]\w|^\.\w", text):
        text = text[:-1]
    if not re.search(r"\w", text) or text[-1] in ".,:;!?>)" or "`" in text:
        return None
    if " " in text:  # if this is a sentence after all, no such file is found, but one could be made
        is_certain = not creates or " " not in text.partition("/")[0]
        return text if is_certain and re.search(_HAS_SUFFIX, text) else None
    return text


def _names_another(line: str, previous: str) -> bool:
    """Whether prose speaks of a file, and not of the one that a block would go to."""
    if line.strip().startswith(FENCES) or basename(previous) in line:
        return False
    suffix = splitext(previous)[1]
    words = [word.rstrip(".") for word in re.findall(r"[\w./-]+", line)]
    names = [word for word in words if re.search(_HAS_SUFFIX, word[-12:])]
    is_heading = len(words) == 1 and line.rstrip().endswith(":") and words[0].endswith("file")
    return is_heading or any("/" in name or (suffix and name.endswith(suffix)) for name in names)
