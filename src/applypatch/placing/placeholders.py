"""Noticing a comment such as `# ... rest unchanged ...` that stands in for the code it names."""

import re

from ..values.remedies import Remedy
from .readings import Miss

_LONGEST = 160  # characters; a longer comment explains something
# Every placeholder holds one of these, which spares nearly all edits the patterns below.
_HINTS = ("..", "\u2026", "rest ", "remain", "existing", "unchanged", "same", "omit", "as before")

_COMMENT = r"(?:#+|//+|\{?/\*+|<!--|--|;+|%+|\[|\(|(?=\.\.\.|\u2026))\s*(.*?)[\s*/>)\]}-]*"
_DOTTED = (
    r"\b(?:rest|remain\w+|existing|unchanged|same|previous|original|omitted|as before|"
    r"other (?:\w+ )?(?:code|methods|functions|fields|imports|props|cases|tests))\b"
)
_SUBJECT = r"(?:(?:all|keep|the) )*(?:rest|remainder|remaining|existing|other|previous|original)"
_CODE = r"(?:code|file|function|method|class|component|implementation|logic|content|body)s?"
_STAYS = r"(?:unchanged|the same|as before|as is|omitted(?: for brevity)?)"
_UNDOTTED = (
    rf"{_SUBJECT}(?: \w+){{0,5}} {_STAYS}"
    rf"|{_SUBJECT}(?: of)?(?: the| your)? {_CODE}(?: goes)?(?: here)?"
    rf"|(?:{_CODE} |everything else )(?:is |remains? |stays? )?{_STAYS}"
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
    comments = [line for line in after if line not in before and is_placeholder(line)]
    if not comments or len(after) - len(comments) >= len(before):
        return None
    message = f"`{comments[0]}` stands in for removed code, which would be lost"
    return Miss("placeholder", message, remedy=Remedy("write_it_out"))


def is_placeholder(line: str) -> bool:
    found = re.fullmatch(_COMMENT, line.strip().lower()) if len(line) <= _LONGEST else None
    if not found:
        return False
    text = found[1].replace("\u2026", "...")
    words = " ".join(re.findall(r"\w+", text))
    if text.startswith("... ") or (text.startswith("...") and " " in words):
        return re.search(_DOTTED, words) is not None and not re.search(r"[=;{,]$|\w\(", text)
    if text.endswith("...") and re.match(rf"{_SUBJECT}\b(?: \w+){{0,4}}$", words):
        return True
    return " " in text and re.fullmatch(_UNDOTTED, words) is not None


def _worded_lines(text: str) -> dict[str, None]:
    """The distinct lines that are more than brackets, in order."""
    return {line.strip(): None for line in text.split("\n") if any(map(str.isalnum, line))}
