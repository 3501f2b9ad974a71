"""Lines by which a tool shows a change that we cannot make. Each is refused by name."""

import re

from ..cursor import Cursor

_CANNOT = "cannot be applied"
_CONTEXT_DIFF = f"a context diff {_CANNOT}: use diff -u"
_NOTICES = (
    (r"Binary files? .* (?:differ|has changed)$|GIT binary patch$", f"a binary change {_CANNOT}"),
    (r"Cannot display: file marked as a binary", f"a binary change {_CANNOT}"),
    (r"Submodule \S+ [0-9a-f]+\.\.", f"a submodule change {_CANNOT}"),
    (r"diff --(?:cc|combined) ", f"the combined diff of a merge {_CANNOT}"),
    (r"Only in [^:]+: .", f"a file without its content {_CANNOT}: use diff -N"),
    (r"Files .* differ$", f"a file without its content {_CANNOT}: use diff -u, without -q"),
    (r"File (?=.* while file ).* is a ", f"a change of file type {_CANNOT}"),
    (r"Symbolic links .* differ$", f"a change of a symlink {_CANNOT}"),
    (r"Property changes on: ", f"an svn property change {_CANNOT}"),
    (r"Index: .* \((?:added|deleted)\)$", f"a file without its content {_CANNOT}"),
    (r"=== renamed (?:file|directory) ", f"a rename in this form {_CANNOT}"),
    (r"\*{3} \d+(?:,\d+)? \*{4}$", _CONTEXT_DIFF),
    (r"\d+(?:,\d+)?[acd]\d+(?:,\d+)?$", f"diff's default form {_CANNOT}: use diff -u"),
    (
        r"\x1b\[[\d;]*m(?:commit |changeset: |diff |--- |\+\+\+ |@@ )",
        f"a coloured diff {_CANNOT}: use --color=never",
    ),
    (r"Content-Transfer-Encoding: (?:base64|quoted-p)", f"an encoded mail {_CANNOT}: decode it"),
)
_ANY = re.compile("|".join(f"({pattern})" for pattern, _ in _NOTICES))


def unsupported(line: str) -> str | None:
    """Why the change that `line` stands for is refused, if it is such a line."""
    found = _ANY.match(line[:9000].rstrip())
    return _NOTICES[found.lastindex - 1][1] if found and found.lastindex else None


def check(cursor: Cursor) -> None:
    """Refuse the current line if it is a notice, or starts a context diff."""
    line, *following = cursor.lines[cursor.at : cursor.at + 3]
    if line.startswith("*** ") and following[0].startswith("--- ") and following[1][:9] == "*" * 9:
        raise cursor.refuse(_CONTEXT_DIFF, "unsupported")
    if why := unsupported(line):
        raise cursor.refuse(why, "unsupported")
