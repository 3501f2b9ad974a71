"""Noticing a comment such as `# ... rest unchanged ...` that stands in for the code it names."""

import re

from ..values.remedies import Remedy
from .compare import is_distinctive
from .readings import Miss

_LONGEST = 160  # characters; a longer comment explains something
_MOST_FOR_DOTS = 2  # lines that bare dots may replace, as when an example is shortened
# Every placeholder holds one of these, which spares nearly all edits the patterns below.
_HINTS = (
    "..", "\u2026", "rest ", "remain", "existing", "previous ", "original ", "other ", "unchanged",
    "same", "omit", "as before",
)  # fmt: skip

_COMMENT = (
    r"(?:(?:pass|\.\.\.)\s+(?=#))?"
    r"""(?:#+|//+|\{?/\*+|<!--|--|;+|%+|\[|\(|"{3}|'{3}|(?=\.\.\.))[\s(\[<]*(.*?)[\s*/>)\]}"'-]*"""
)
_STAYS = r"unchanged|(?:the )?same|as before|as is|omitted(?: for brevity)?"
_REST = r"rest|remainder|remaining|existing|others?|previous|original"
_CODE = (
    r"(?:code|file|function|method|class|classe|component|implementation|logic|content|body|"
    r"field|import|prop|case|test|line|rule|style|config|section)s?"
)
_FILLER = r"all|and|are|as|before|else|everything|goes|go|here|is|keep|of|remains?|stays?|the|your"
# With dots, one telling word is enough. Without, the comment must say nothing else.
_DOTTED = rf"\b(?:{_STAYS}|rest|remain\w+|existing|previous|original|no changes?|other .*{_CODE})\b"
_UNDOTTED = (
    rf"(?:todo |all |keep |the )*(?:{_REST})(?: \w+){{0,6}} (?:{_STAYS})"
    rf"|(?=.*\b(?:(?:{_REST}) .*{_CODE}|unchanged|as before|the same|omitted)\b)"
    rf"(?:(?:{_REST}|{_STAYS}|{_CODE}|{_FILLER})(?: |$))+"
)


def placeholder_miss(old: str, new: str) -> Miss | None:
    """The refusal, if `new` replaces `old` and a placeholder in it stands in for lost code.

    It serves a hunk, a string edit and a file that is written anew. Code is lost if more lines
    go than come.
    """
    lowered = new.lower()
    for hint in _HINTS:
        if hint in lowered:
            break
    else:
        return None
    before, after = _worded_lines(old), _worded_lines(new)
    fresh = [line for line in map(str.strip, new.split("\n")) if line not in before]
    comments = list(filter(is_placeholder, fresh))
    lost = len(before) - len(after) + sum(comment in after for comment in set(comments))
    if lost > _MOST_FOR_DOTS and not comments:
        dots = {line for line in fresh if _comment_in(line) == "..." and line[0] in "#/<{"}
        comments = sorted(dots.difference(map(str.strip, old.split("\n"))))
    if not comments or lost <= 0:
        return None
    message = f"`{comments[0]}` stands in for removed code, which would be lost"
    return Miss("placeholder", message, remedy=Remedy("write_it_out"))


def is_placeholder(line: str) -> bool:
    text = _comment_in(line)
    words = " ".join(re.findall(r"\w+", text))
    if text.startswith("... ") or (text.startswith("...") and " " in words):
        return re.search(_DOTTED, words) is not None and not re.search(r"[=;{,]$|\w\(", text)
    if text.endswith("...") and re.match(
        rf"(?:all |keep |the )*(?:{_REST})(?: \w+){{0,4}}$", words
    ):
        return True
    # In brackets, one word or words with commas between them are code.
    is_code = re.match(r"\s*(?:[(\[]|\.\.\.\S)", line) and not re.fullmatch(r"\w+( \w+)+\.?", text)
    return not is_code and words.count(" ") < 12 and re.fullmatch(_UNDOTTED, words) is not None


def _comment_in(line: str) -> str:
    """Its text in lower case, if the line is a short comment and no more."""
    text = line.strip().lower().replace("\u2026", "...")
    found = re.fullmatch(_COMMENT, text) if len(text) <= _LONGEST else None
    return found[1] if found else ""


def _worded_lines(text: str) -> dict[str, None]:
    """The distinct lines that are more than brackets, in order."""
    return {line.strip(): None for line in text.split("\n") if is_distinctive(line)}
