"""Old text that leaves off part of its first or last line, where its sender may not know that.

The sender of a block may take it for whole lines, and one who misquotes the indentation has not
looked closely. So such text cuts no word, and what it leaves off a line must stay with that line.
"""

import re

from ..values.edits import line_start
from ..values.patch import Replacement
from . import words

_LONGEST = 4000  # characters of old text that is searched for as a pattern


def fits_as_part(text: str, start: int, end: int, old: str, new: str) -> bool:
    """Whether `new` can take the place of `old`, which answers to `text[start:end]`."""
    if words.cuts(text, start) or words.cuts(text, end):
        return False
    before, after = old.split("\n"), new.split("\n")
    lead, tail = _left_off(text, start, end)
    keeps_first, keeps_last = before[0] == after[0], before[-1] == after[-1]
    if not (lead + tail).strip():  # a hunk does better, unless the first line only gives the place
        return bool(lead) and not tail and len(before) > 1 and keeps_first
    if (lead.strip() and old[0].isspace()) or (tail and not before[-1].strip()):
        return False  # an indented or blank line was meant as a whole one
    keeps_ends = (keeps_first or not lead.strip()) and (keeps_last or not tail)
    return keeps_ends or len(before) == len(after)


def widened(text: str, replacement: Replacement) -> Replacement | None:
    """The same change to whole lines, if its lines stand just once but for their indentation."""
    old, new = replacement.old, replacement.new
    if "\n" not in old.strip() or not new.strip() or len(old) > _LONGEST:
        return None
    pattern = r"[ \t]*+\n[ \t]*+".join(re.escape(line.strip()) for line in old.strip().split("\n"))
    search = re.compile(pattern).search
    if not (found := search(text)) or search(text, found.start() + 1):
        return None
    start, end = found.span()
    lead, tail = (part if part.strip() else "" for part in _left_off(text, start, end))
    if not (lead or tail) or (tail and old[-1].isspace()):
        return None
    lead = lead.lstrip()  # its sender has said nothing of this line's depth
    is_fit = fits_as_part(text, start, end, old, new)
    return replacement._replace(old=lead + old + tail, new=lead + new + tail) if is_fit else None


def _left_off(text: str, start: int, end: int) -> tuple[str, str]:
    return text[line_start(text, start) : start], text[end : text.find("\n", end)]
