"""One line of old text that stands in the file, but was quoted at too small a depth.

    file    ........run()           dots for spaces
    old         ....run()
    new         ....run()
            ....wait()

Taken literally, the second line would land a level too far out.
"""

from ..placing.source import Source

# A line that starts so belongs further out than the line before it.
_CLOSERS = ("}", ")", "]", "</", "#if", "#el", "#endif")
_OUTER_WORDS = "end else elif except finally catch case default fi done esac".split()


def goes_on_short(source: Source, at: int, old: str, new: str) -> bool:
    """Whether `old` starts inside its line's indentation, and `new` goes on at that depth."""
    text = source.text
    if not at or text[at - 1] not in " \t" or "\n" in old.rstrip("\n") or not old.strip():
        return False
    first, _, rest = new.partition("\n")
    lead = text[text.rfind("\n", 0, at) + 1 : at]
    if not (rest.strip() and first.strip() and lead.isspace()):
        return False
    short, real = _depth(old), len(lead) + _depth(old)
    second = next(line for line in rest.split("\n") if line.strip())
    if source.path.endswith(".py") and first.endswith(":") and "#" not in first:
        return short == _depth(first) <= _depth(second) <= real  # or the block would have no body
    if _depth(second) != short or _depth(first) != short:
        return False
    return bool(short) or not _starts_anew(text, at + len(old), rest, real)


def _starts_anew(text: str, end: int, rest: str, real: int) -> bool:
    """Old text may start at its first letter, and the new text then truly go on at the margin."""
    lines = [line for line in rest.split("\n") if line.strip()]
    start = text.find("\n", end - 1) + 1
    below = next(filter(str.strip, text[start : start + 2000].split("\n")), "")
    if lines[0].startswith(_CLOSERS) or lines[0].split()[0].rstrip(":;{") in _OUTER_WORDS:
        return True
    is_set_apart = not rest.partition("\n")[0].strip()
    return is_set_apart and (_depth(below) < real or _depth(lines[-1]) == real)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
