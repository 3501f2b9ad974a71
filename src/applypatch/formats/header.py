"""The header of one file's unified diff: which file, and what happens to it."""

import codecs
import posixpath
import re

from ..values.patch import Kind, Operation
from .lines import BadLine

_SYMLINK, _SUBMODULE = "120000", "160000"
_FIELDS = (
    "--- ",
    "+++ ",
    "index ",
    "old mode ",
    "new mode ",
    "new file mode ",
    "deleted file mode ",
    "rename from ",
    "rename to ",
    "copy from ",
    "copy to ",
    "similarity index ",
    "dissimilarity index ",
)
_QUOTED = r'"(?:[^"\\]|\\.)*"'
# `diff -N` dates an absent file at the epoch, in local time; svn says so in words.
_EPOCH = r"(1970-01-01|1969-12-31) (\d\d):(\d\d):00(?:\.0+)? ([-+])(\d\d):?(\d\d)$"


class Header:
    """Collects header lines, then turns them into an operation that has no hunks yet."""

    def __init__(self, strip: int | None, commit: int) -> None:
        self._strip, self._commit = strip, commit
        self._fields: dict[str, str] = {}

    def take(self, line: str) -> bool:
        """Take `line` if it continues this header."""
        if not self.is_whole:
            for name in ("diff --git ", *_FIELDS) if not self._fields else _FIELDS:
                if line.startswith(name) and name not in self._fields:
                    self._fields[name] = line[len(name) :]
                    return True
        return False

    @property
    def is_whole(self) -> bool:
        return "+++ " in self._fields

    @property
    def promises_hunks(self) -> bool:
        if "--- " in self._fields or "+++ " in self._fields:
            return True
        if "new file mode " in self._fields or "deleted file mode " in self._fields:
            # Only the empty file's hashes, in SHA-1 and SHA-256, come with no hunks.
            index = self._fields.get("index ", "e69de29")
            return "e69de29" not in index and "473a0f4" not in index
        return "index " in self._fields

    def operation(self) -> Operation:
        fields = self._fields
        kind, path, to, alias = self._change()
        mode = fields.get("new mode ") or fields.get("new file mode ") or ""
        modes = (mode, fields.get("index ", "").partition(" ")[2])
        if _SUBMODULE in (*modes, fields.get("deleted file mode ")):
            raise BadLine(f"{path}: a submodule change cannot be applied", "unsupported")
        if _SYMLINK in modes:
            raise BadLine(f"{path}: a diff that makes a symlink cannot be applied", "unsupported")
        by_git = "diff --git " in fields
        measured = "index " in fields or "similarity index " in fields
        return Operation(
            kind,
            path,
            to,
            executable=mode.strip()[-3:-2] in ("1", "3", "5", "7") if mode else None,
            dialect="git" if by_git and measured else "unified",
            commit=self._commit if by_git else None,
            alias=alias,
        )

    def _change(self) -> tuple[Kind, str, str | None, str | None]:
        """The kind, the path, where it moves to, and its other name."""
        fields = self._fields
        moves: tuple[tuple[str, Kind], ...] = (("rename", "move"), ("copy", "copy"))
        for word, kind in moves:
            source, target = fields.get(f"{word} from "), fields.get(f"{word} to ")
            if source and target:
                depth = max((self._strip or 1) - 1, 0)  # git writes these with no prefix
                return kind, _cut(_unquote(source), depth), _cut(_unquote(target), depth), None
            if source or target:
                raise BadLine(f"expected both '{word} from' and '{word} to'", "truncated")
        old, new, prefixed = self._names()
        if new and (not old or "new file mode " in fields):
            return "add", new, None, None
        if old and (not new or "deleted file mode " in fields):
            return "delete", old, None, None
        if not old or not new:
            raise BadLine("expected a file name in the diff's header")
        if old != new and prefixed:
            return "move", old, new, None
        if old.startswith(new) or new.startswith(old):  # the same, or `f.orig` beside `f`
            return "update", min(old, new), None, None
        return "update", new, None, old

    def _names(self) -> tuple[str | None, str | None, bool]:
        """Both names, with None for an absent file, and whether they had `a/` and `b/`."""
        fields = self._fields
        pair = _git_names(fields["diff --git "]) if "diff --git " in fields else None
        if "--- " in fields and "+++ " in fields:
            (old, no_old), (new, no_new) = _side(fields["--- "]), _side(fields["+++ "])
        elif pair:
            (old, new), no_old, no_new = pair, False, False
        else:
            raise BadLine("expected '--- a/PATH' and '+++ b/PATH'")
        first, second = pair or (old, new)
        prefixed = first.startswith(("a/", "/dev/null")) and second.startswith(("b/", "/dev/null"))
        if pair and first != second and first.partition("/")[2] == second.partition("/")[2] != "":
            prefixed = True  # git can be set to write other prefixes
        two_names = old != new and "/dev/null" not in (old, new)
        if two_names and (no_old or no_new) and not prefixed and self._strip is None:
            raise BadLine(f"the diff names both {old} and {new}: drop leading folders with -p 1")
        depth = int(prefixed) if self._strip is None else self._strip
        return None if no_old else _cut(old, depth), None if no_new else _cut(new, depth), prefixed


def announces(header: Operation, diff: Operation) -> bool:
    """Whether `diff` is the body of a `***` header, rather than the next section."""
    names = {posixpath.basename(path.replace("\\", "/")) for path in (header.path, header.to or "")}
    if posixpath.basename(diff.path.replace("\\", "/")) in names:
        if (header.kind == "delete") != (diff.kind == "delete"):
            raise BadLine(f"the diff of {diff.path} contradicts the *** header above it")
        return True
    if header.kind in ("add", "update"):
        raise BadLine(f"expected a diff of {header.path}, not of {diff.path}")
    return False


def name_one_file(minus: str, plus: str) -> bool:
    """Whether a `---` line and a `+++` line read as the two names of one file."""
    old, new = (_side(line[4:])[0].rpartition("/") for line in (minus, plus))
    return old[2] == new[2] or ("/dev", "/", "null") in (old, new)


def _side(text: str) -> tuple[str, bool]:
    """The name in a `---` or `+++` line, and whether that file is absent."""
    name, _, stamp = text.partition("\t")
    name, stamp = _unquote(name.rstrip()), stamp.strip()
    return name, name == "/dev/null" or stamp == "(nonexistent)" or _is_epoch(stamp)


def _is_epoch(stamp: str) -> bool:
    if not (found := stamp.startswith("19") and re.match(_EPOCH, stamp)):
        return False
    day, hour, minute, sign, zone_hour, zone_minute = found.groups()
    local = int(hour) * 60 + int(minute) - (0 if day.startswith("1970") else 24 * 60)
    return local == int(sign + "1") * (int(zone_hour) * 60 + int(zone_minute))


def _git_names(text: str) -> tuple[str, str] | None:
    """Split `a/PATH b/PATH`. Names may hold spaces, but then the halves are equally long."""
    text = text.rstrip()
    if '"' in text and (found := re.fullmatch(f"({_QUOTED}|\\S+) ({_QUOTED}|\\S+)", text)):
        return _unquote(found[1]), _unquote(found[2])
    cut = text.find(" ") if text.count(" ") == 1 else len(text) // 2
    return (text[:cut], text[cut + 1 :]) if text[cut : cut + 1] == " " else None


def _unquote(name: str) -> str:
    if not (name.startswith('"') and name.endswith('"')):
        return name
    if not re.fullmatch(r'"(?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7][0-7])*"', name):
        raise BadLine("expected a file name quoted as git quotes it")
    escaped = name[1:-1].encode(errors="surrogateescape")
    return (
        codecs.decode(escaped, "unicode_escape").encode("latin-1").decode(errors="surrogateescape")
    )


def _cut(name: str, depth: int) -> str:
    parts = name.split("/", depth)
    if len(parts) <= depth or not parts[-1]:
        raise BadLine(f"expected a file name after {depth} leading folder(s) in {name}")
    return parts[-1]
