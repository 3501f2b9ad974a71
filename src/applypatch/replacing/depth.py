"""One line of old text that stands in the file, but was quoted at too small a depth.

    file    ........run()           dots for spaces
    old         ....run()
    new         ....run()
            ....wait()

Taken literally, the second line would land a level too far out.
"""

from ..placing.source import Source
from ..values.edits import line_start

_NEARBY = 2000  # characters
_PROSE = (".md", ".rst", ".txt")
# A line that starts so belongs further out than the line before it.
_CLOSERS = ("}", ")", "]", "</", "#if", "#el", "#endif")
_OUTER_WORDS = "end else elif except finally catch case default fi done esac".split()


def goes_on_short(source: Source, at: int, old: str, new: str) -> bool:
    """Whether `old` starts inside its line's indentation, and `new` goes on at that depth."""
    text = source.text
    if not at or text[at - 1] not in " \t" or "\n" in old.rstrip("\n") or not old.strip():
        return False
    first, _, rest = new.partition("\n")
    lead = text[line_start(text, at) : at]
    if not (rest.strip() and first.strip() and lead.isspace()):
        return False
    short, real = _depth(old), len(lead) + _depth(old)
    second = next(line for line in rest.split("\n") if line.strip())
    if source.path.endswith(".py") and first.endswith(":") and "#" not in first:
        return short == _depth(first) <= _depth(second) <= real  # or the block would have no body
    if _depth(second) != short or _depth(first) != short:
        return False
    if _is_outer(second):
        return False
    return bool(short) or not _starts_anew(source, at, at + len(old), rest)


def _starts_anew(source: Source, start: int, end: int, rest: str) -> bool:
    """Old text may start at its first letter, and the new text then truly go on at the margin."""
    text = source.text
    line, after = line_start(text, start), text.find("\n", end - 1) + 1
    below = next(filter(str.strip, text[after : after + _NEARBY].split("\n")), "")
    ends_block = _depth(below) < start - line
    if not rest.partition("\n")[0].strip():  # a blank line sets it apart
        return ends_block or _depth(rest.rstrip().rpartition("\n")[2]) == start - line
    # The last line of a wrapped statement or paragraph is indented, but is in no block.
    is_wrapped = text.endswith(",\n", 0, line) or source.path.endswith(_PROSE)
    return is_wrapped and ends_block and not (below and _is_outer(below))


def _is_outer(line: str) -> bool:
    return line.lstrip().startswith(_CLOSERS) or line.split()[0].rstrip(":;{") in _OUTER_WORDS


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
