"""When two lines count as the same, and when as nearly the same."""

import re
from collections.abc import Callable, Iterable, Sequence

Form = Callable[[str], str]

_TYPOGRAPHY = (
    dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")
    | dict.fromkeys(range(0x2018, 0x201C), "'")
    | dict.fromkeys(range(0x201C, 0x2020), '"')
)
_LONGEST_COMPARED = 300  # characters
_LONGEST_AFFIX = 8  # characters that a name may gain and still be taken for the same one


def squeeze(line: str) -> str:
    return " ".join(line.split())


def fold(line: str) -> str:
    """The loosest form of a line."""
    if not line.isascii():
        import unicodedata

        line = unicodedata.normalize("NFC", line).translate(_TYPOGRAPHY)
    return " ".join(line.split())


def with_one_quote(line: str) -> str:
    return fold(line).replace("'", '"')


# The comparisons and what they ignore, strictest first. Each ignores all that the last one does.
IGNORED: dict[Form, str] = {
    str: "nothing",
    str.rstrip: "trailing whitespace",
    squeeze: "indentation and spacing",
    fold: "typographic characters",
}
FORMS = tuple(IGNORED)


def strictest(quoted: Sequence[str], found: Sequence[str]) -> Form:
    """The strictest comparison under which the lines are equal, or else the loosest."""
    return next((f for f in FORMS if list(map(f, quoted)) == list(map(f, found))), fold)


def is_distinctive(line: str) -> bool:
    """Brackets and blanks are everywhere, so they pin nothing."""
    return any(map(str.isalnum, line))


def distinctive(lines: Iterable[str]) -> list[str]:
    return [fold(line) for line in lines if is_distinctive(line)]


def words_of(line: str) -> list[str]:
    return re.findall(r"\w+", line)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def depth_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def first_difference(one: str, other: str) -> int:
    unequal = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))


def likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """How alike two stretches of lines are, in percent."""
    from rapidfuzz import fuzz

    texts = ["\n".join(map(fold, lines[:100]))[: 10 * _LONGEST_COMPARED] for lines in (one, other)]
    return fuzz.ratio(texts[0], texts[1])


def grew(one: str, other: str) -> bool:
    """Whether one folded line is the other with a few more characters at one point."""
    short, long = sorted((one, other), key=len)
    is_rest = long.endswith(short[first_difference(short, long) :])
    return is_rest and is_distinctive(short) and len(long) - len(short) <= _LONGEST_AFFIX


def is_slight(one: str, other: str) -> bool:
    """Whether two lines differ by no more than their kind of quotes, and a typo."""
    return grew(with_one_quote(one), with_one_quote(other))


def is_close(one: str, other: str) -> bool:
    """Whether two folded lines could be one line, misquoted."""
    from rapidfuzz import fuzz

    return grew(one, other) or fuzz.ratio(one[:_LONGEST_COMPARED], other[:_LONGEST_COMPARED]) >= 75


def resembles(one: str, other: str) -> bool:
    """Whether two folded lines could be one line, before and after someone's edit."""
    name = re.match(r"[^=:]*\w[^=:]*[=:](?=.)", one[:_LONGEST_COMPARED])
    start = name[0] if name else one  # the name that it sets, or all of it
    return (is_distinctive(start) and other.startswith(start)) or is_close(one, other)
