"""One line of old text that stands in the file, but was quoted at too small a depth.

    file    ........run()           dots for spaces
    old         ....run()
    new         ....run()
            ....wait()

Taken literally, the second line would land a level too far out.
"""

import re

from ..placing.compare import depth_of
from ..placing.source import Source
from ..values.edits import line_start

_NEARBY = 2000  # characters
_PROSE = (".md", ".rst", ".txt")
# A line that starts so belongs further out than the line before it.
_OUTER = (
    r"\s*(?:[})\]]|</|#(?:if|el|endif|define|undef|include|pragma)|(?:public|private|protected):"
    r"|(?:end|else|elif|except|finally|catch|case|default|fi|done|esac)(?![^\s:;{]))"
)
_PYTHON_HEAD = r"\s*(?:async|class|def|elif|else|except|finally|for|if|try|while|with)\b[^#]*:"
_HEREDOC = r"<<[-~]?\s?['\"]?[A-Z_]+\b"


def goes_on_short(source: Source, at: int, old: str, new: str) -> bool:
    """Whether `old` starts inside its line's indentation, and `new` goes on at that depth."""
    text = source.text
    if not at or text[at - 1] not in " \t" or "\n" in old.rstrip("\n") or not old.strip():
        return False
    first, _, rest = new.partition("\n")
    lead = text[line_start(text, at) : at]
    if not (rest.strip() and first.strip() and lead.isspace()):
        return False
    short, real = depth_of(old), len(lead) + depth_of(old)
    second = next(line for line in rest.split("\n") if line.strip())
    if source.path.endswith(".py") and re.fullmatch(_PYTHON_HEAD, first):
        return short == depth_of(first) <= depth_of(second) <= real  # literally, it has no body
    if depth_of(second) != short or depth_of(first) != short or _is_outer(second):
        return False
    return bool(short) or not (_opens_string(first) or _starts_anew(source, at, old, rest))


def is_in_doubt(source: Source, at: int, old: str) -> bool:
    """Whether new text that goes on short cannot safely be moved to the file's depth.

    So it is if the old text is only the start of its line. And a line at the margin may be meant
    where nothing but the margin ends the block, as in YAML. Python sets such a line apart.
    """
    end = at + len(old.rstrip("\n"))
    rest_of_line, _, after = source.text[end : end + _NEARBY].partition("\n")
    if rest_of_line.strip():
        return True
    below = _line_below(source, end)
    is_set_apart = source.path.endswith(".py") and not after.partition("\n")[0].strip()
    return not (depth_of(old) or depth_of(below) or _is_outer(below) or is_set_apart)


def _opens_string(line: str) -> bool:
    """The lines of a string stand at the margin, however deep the code is."""
    is_open = any(line.count(quote) % 2 for quote in ("`", '"""', "'''"))
    return is_open or re.search(_HEREDOC, line) is not None


def _starts_anew(source: Source, start: int, old: str, rest: str) -> bool:
    """Old text may start at its first letter, and the new text then truly go on at the margin."""
    text = source.text
    line, below = line_start(text, start), _line_below(source, start + len(old) - 1)
    ends_block = depth_of(below) < start - line
    if not rest.partition("\n")[0].strip():  # a blank line sets it apart
        return ends_block or depth_of(rest.rstrip().rpartition("\n")[2]) == start - line
    # The last line of a wrapped statement or paragraph is indented, but is in no block.
    is_wrapped = text.endswith(",\n", 0, line) or source.path.endswith(_PROSE)
    return is_wrapped and ends_block and not _is_outer(below)


def _line_below(source: Source, at: int) -> str:
    """The next line that is not blank, or none."""
    after = source.text.find("\n", at) + 1
    return next(filter(str.strip, source.text[after : after + _NEARBY].split("\n")), "")


def _is_outer(line: str) -> bool:
    return re.match(_OUTER, line) is not None
