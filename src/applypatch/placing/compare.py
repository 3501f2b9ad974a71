"""When two lines count as the same."""

from collections.abc import Callable, Iterable

_TYPOGRAPHY = (
    dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")
    | dict.fromkeys(range(0x2018, 0x201C), "'")
    | dict.fromkeys(range(0x201C, 0x2020), '"')
)


def squeeze(line: str) -> str:
    return " ".join(line.split())


def fold(line: str) -> str:
    """The loosest form of a line."""
    if not line.isascii():
        import unicodedata

        line = unicodedata.normalize("NFC", line).translate(_TYPOGRAPHY)
    return " ".join(line.split())


# What each comparison ignores, strictest first. Each ignores all that the one before it does.
LOOSE: tuple[tuple[str, Callable[[str], str]], ...] = (
    ("trailing whitespace", str.rstrip),
    ("indentation and spacing", squeeze),
    ("typographic characters", fold),
)


def level(quoted: list[str], found: list[str]) -> int:
    """The index in `LOOSE` of the strictest comparison under which the lines are equal."""
    for n, (_, form) in enumerate(LOOSE[:-1]):
        if list(map(form, quoted)) == list(map(form, found)):
            return n
    return len(LOOSE) - 1


def is_distinctive(line: str) -> bool:
    """Brackets and blanks are everywhere, so they pin nothing."""
    return any(map(str.isalnum, line))


def distinctive(lines: Iterable[str]) -> list[str]:
    return [fold(line) for line in lines if is_distinctive(line)]


def resembles(one: str, other: str) -> bool:
    """Whether two folded lines could be one line misquoted. It only ever rules places out."""
    if one == other:
        return True
    if min(len(one), len(other)) < 0.6 * max(len(one), len(other)):
        return False
    import difflib

    matcher = difflib.SequenceMatcher(None, one[:300], other[:300], autojunk=False)
    return matcher.quick_ratio() >= 0.75 and matcher.ratio() >= 0.75


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
