"""The `***` lines, and the other lines that give a patch its shape, each judged alone."""

BEGIN = "Begin Patch"
END = "End Patch"
END_OF_FILE = "End of File"
ADD = "Add File:"
DELETE = "Delete File:"
UPDATE = "Update File:"
MOVE = "Move File:"
MOVE_TO = "Move to:"
RESUME = "Resume:"
DROP = "Drop:"
ENVIRONMENT = "Environment ID:"

A_HEADER = "a header: *** Add File: PATH, *** Update File: PATH or *** Delete File: PATH"
A_ROW = f"a hunk line that starts with a space, '-' or '+'; @@; or {A_HEADER}"
FENCES = ("```", "~~~")

Marker = tuple[str, str]
"""A marker's name, and the value after its colon."""

_BARE = {BEGIN, END, END_OF_FILE}
_WITH_VALUE = {ADD, DELETE, UPDATE, MOVE, MOVE_TO, RESUME, DROP, ENVIRONMENT}
_EXACT = {f"*** {name}": (name, "") for name in _BARE}
_ENDS = (f"*** {END}", "*** End of Patch", "*** End patch")
_CLOSING = "\"'`)]},;* \t\r"
_NEAR_MARKER = (
    r"(?i:\s*+\*{2,4} ?[a-z]* ?(?:of )?(?:file ?:|to:|patch\W*$|file\W*$))"
    r"|\*{3} (?:Add|Update|Delete|Move|New|Create|Remove|Rename|End|EOF)\b[^*]*+$"
    r"|[\s>#*]*+(?:(?:Add|Update|Delete|Move) File: \S|Move to: \S+$|(?:Begin|End) Patch\s*$)"
)
_IN_A_NEAR_MARKER = ("***", "File", "Move to", "Patch")


def marker(line: str) -> Marker | None:
    """Read a `***` line, however it is padded or closed."""
    if line in _EXACT:
        return _EXACT[line]
    for end in _ENDS:
        if line.startswith(end) and _only_closes(line[len(end) :]):
            return END, ""
    text = line.strip()
    if not text.startswith("***"):
        return None
    text = text[3:].removesuffix("***").strip()
    if text in _BARE:
        return text, ""
    name, colon, value = text.partition(":")
    name += colon
    return (name, value.strip()) if name in _WITH_VALUE else None


def _only_closes(rest: str) -> bool:
    """Whether this is just the end of a string or a call, as in `*** End Patch\\n"}`."""
    return not rest.replace("\\n", "").strip(_CLOSING)


def is_marker(line: str, name: str) -> bool:
    found = marker(line) if "***" in line else None
    return found is not None and found[0] == name


def is_divider(lines: list[str], at: int) -> bool:
    """Whether this line is `***` alone, above a marker: a marker that was begun twice."""
    if lines[at].rstrip() != "***":
        return False
    following = lines[at + 1]
    return following.startswith("***") and marker(following) is not None


def opens_patch(line: str) -> bool:
    """Whether a patch, in any dialect, has begun by this line."""
    return line.startswith(("diff --git ", "+++ ", "@@")) or marker(line) is not None


def looks_like_marker(line: str) -> bool:
    """A marker, a misspelt one, or a line that only a diff would hold."""
    if line.startswith(("@@", "diff --git ")) or marker(line):
        return True
    if not any(word in line for word in _IN_A_NEAR_MARKER):
        return False
    import re

    return re.match(_NEAR_MARKER, line) is not None


def is_bullet(line: str) -> bool:
    """An item of a Markdown list, with a dash."""
    return line.startswith("- ") and not line[2:3].isspace()


def is_rule(line: str) -> bool:
    """Dashes alone: a Markdown rule, or the line above a mail's signature."""
    return line.startswith("--") and not line.rstrip().strip("-")


def looks_like_change(line: str) -> bool:
    """A `+` or `-` line that is no bullet, rule, table border or long option."""
    if line.startswith("+"):
        return bool(line.rstrip().strip("+-=")) or not line.startswith(("+--", "+=="))
    if line.startswith("--"):
        return line.startswith("-- ") and not is_rule(line)  # a bullet that is removed
    return line.startswith("-") and not is_bullet(line)
